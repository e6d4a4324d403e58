package formats

import (
	"context"
	"io"
	"math"

	"github.com/mapside/mapside/engine"
)

// NLine is Hadoop's NLineInputFormat: records as in [Text], in splits of a
// given number of lines. As in Hadoop, Lines.Delimiter has no effect. A
// compressed or re-encoded file is one split.
type NLine struct {
	Lines
	PerSplit int64 // 0 is 1
}

// notFirst, as a split's Data, marks the second split of a file whose first is
// one empty line. Both start at 0, and Hadoop reads that line twice.
const notFirst = "not first"

// uncut returns in with a split size that leaves every file whole.
func uncut(in engine.Input) engine.Input {
	in.Sizing.MinSize = math.MaxInt64
	return in
}

// Plan implements [engine.InputFormat]. It reads every file.
func (f NLine) Plan(ctx context.Context, in engine.Input) (*engine.Plan, error) {
	if f.PerSplit < 0 {
		return nil, engine.Misuse("the number of lines in a split cannot be negative")
	}
	f.PerSplit = max(f.PerSplit, 1)
	listed, err := uncut(in).PlanFiles(ctx, func(file engine.File) (engine.Message, error) {
		if why := whyCompressed(file); why.Format != "" {
			return why, nil
		}
		return f.whyDecoded(in.FS, file)
	})
	if err != nil {
		return nil, err
	}
	plan := &engine.Plan{Files: listed.Files, Notes: append([]engine.Message{engine.NewMessage(
		"Each split holds %s lines. It lies one byte before them, so that it holds the line end before each.", f.PerSplit)}, listed.Notes...)}
	c := (&engine.Job{FS: in.FS}).NewContext(ctx)
	for i, file := range listed.Files {
		if file.Whole {
			plan.Splits = append(plan.Splits, listed.Splits[i])
		} else if file.Size > 0 {
			if plan.Splits, err = f.appendSplits(c, plan.Splits, file, in.Sizing); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}

func (f NLine) appendSplits(c *engine.Context, splits []engine.Split, file engine.File, sizing engine.Sizing) ([]engine.Split, error) {
	lines, err := Lines{}.open(c, engine.Chunk{Path: file.Path, Length: file.Size})
	if err != nil {
		return nil, err
	}
	defer func() { _ = lines.Close() }()
	for begin := int64(0); ; begin = lines.offset() {
		for n := int64(0); n < f.PerSplit && err == nil; n++ {
			_, _, err = lines.scan(0, true)
		}
		if err != nil && err != io.EOF {
			return nil, err
		} else if lines.offset() == begin {
			return splits, nil
		}
		start := max(begin-1, 0)
		split := engine.Split{Chunks: []engine.Chunk{{Path: file.Path, Start: start, Length: lines.offset() - 1 - start}}}
		if begin == 1 {
			split.Data = []byte(notFirst)
		}
		splits = append(splits, split)
		if err := sizing.CheckCount(int64(len(splits))); err != nil {
			return nil, engine.AsError(err).Try("Put more lines into each split with mapreduce.input.lineinputformat.linespermap.")
		}
	}
}

// Divide implements [engine.Divider].
func (f NLine) Divide(split engine.Split, size int64) []engine.Split {
	if string(split.Data) == notFirst {
		return nil
	}
	f.Delimiter = ""
	return f.divide(split, size)
}

// Open implements [engine.InputFormat].
func (f NLine) Open(c *engine.Context, split engine.Split) (engine.RecordReader, error) {
	f.Delimiter = ""
	src, err := f.openStream(c, split.Chunks[0])
	if err != nil {
		return nil, err
	}
	src.first = src.first && string(split.Data) != notFirst
	lines, err := f.read(c, split.Chunks[0].Path, src)
	if err != nil {
		return nil, err
	}
	return newTextReader(lines), nil
}
