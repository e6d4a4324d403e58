// Package web holds the page's shell, style sheets and boot script and, once
// buildpage has run, the site that is made from them.
package web

import (
	"embed"
	"io/fs"
)

// The patterns name the sources, since one that names only the built files
// would not compile in a fresh clone.
//
//go:embed index.html static
var files embed.FS

// Site returns the built site, and whether it was built before this program was.
func Site() (fs.FS, bool) {
	site, err := fs.Sub(files, "static/built")
	if err == nil {
		_, err = fs.Stat(site, "index.html")
	}
	return site, err == nil
}
