// Package formats holds Hadoop's input and output formats for package engine.
// Each is a struct of options whose zero value is Hadoop's default.
package formats
