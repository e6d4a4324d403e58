package join_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hack-pad/hackpadfs"
	"github.com/hack-pad/hackpadfs/mem"

	"github.com/mapside/mapside/engine"
	"github.com/mapside/mapside/formats"
	"github.com/mapside/mapside/join"
)

func Example() {
	fsys, _ := mem.NewFS()
	_ = hackpadfs.WriteFullFile(fsys, "names", []byte("1\tAda\n2\tBo\n"), 0o600)
	_ = hackpadfs.WriteFullFile(fsys, "scores", []byte("1\t99\n1\t88\n"), 0o600)

	text := formats.KeyValueText{}
	job := engine.Job{
		FS:           fsys,
		InputFormat:  join.Format{Root: join.Of(join.Left, join.Table(text, "names"), join.Table(text, "scores"))},
		Output:       "out",
		OutputFormat: formats.TextOutput{},
	}
	report, err := job.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	part, _ := hackpadfs.ReadFile(fsys, report.Parts[0].Path)
	fmt.Printf("%s", part)
	// Output:
	// 1	[Ada,99]
	// 1	[Ada,88]
	// 2	[Bo,]
}
