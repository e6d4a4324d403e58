package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hack-pad/hackpadfs"
	"github.com/hack-pad/hackpadfs/mem"

	"github.com/mapside/mapside/engine"
	"github.com/mapside/mapside/formats"
)

func ExampleJob_Run() {
	fsys, _ := mem.NewFS()
	_ = hackpadfs.WriteFullFile(fsys, "cities.tsv", []byte("bo\tOslo\nada\tLondon\n"), 0o600)

	job := engine.Job{
		FS:          fsys,
		Inputs:      []string{"cities.tsv"},
		InputFormat: formats.KeyValueText{},
		Mapper: engine.MapperFunc(func(c *engine.Context, rec *engine.Record) error {
			return c.Emit(rec.Value, rec.Key)
		}),
		Reducers:     1,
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
	// London	ada
	// Oslo	bo
}

func ExampleSizing_Formula() {
	const size = 300 << 20
	formula := engine.Sizing{API: engine.MapReduce}.Formula(size, engine.DefaultBlockSize)
	fmt.Println(formula.Decides, "decides:", formula.Count(size), "splits")
	// Output: blockSize decides: 3 splits
}
