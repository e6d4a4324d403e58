package formats

import (
	"context"

	"github.com/mapside/mapside/engine"
)

// Text is Hadoop's TextInputFormat: the key is a line's byte offset, a Long,
// and the value is the line.
type Text struct{ Lines }

// Plan implements engine.InputFormat.
func (f Text) Plan(ctx context.Context, in engine.Input) (*engine.Plan, error) {
	return f.plan(ctx, in)
}

// Divide implements engine.Divider.
func (f Text) Divide(split engine.Split, size int64) []engine.Split { return f.divide(split, size) }

// Ascends tells the engine whether the splits, read by format, are one run of ever greater offsets.
func (f Text) Ascends(format engine.InputFormat, splits []engine.Split) bool {
	if _, itself := format.(Text); !itself {
		return false
	}
	for i := 1; i < len(splits); i++ {
		before, chunk := splits[i-1].Chunks[0], splits[i].Chunks[0]
		if chunk.Path != before.Path || chunk.Start != before.End() || !isPlain(chunk) {
			return false
		}
	}
	return true
}

// Open implements engine.InputFormat.
func (f Text) Open(c *engine.Context, split engine.Split) (engine.RecordReader, error) {
	lines, err := f.open(c, split.Chunks[0])
	if err != nil {
		return nil, err
	}
	return newTextReader(lines), nil
}

type textReader struct {
	*lineReader
	rec engine.Record
}

func newTextReader(lines *lineReader) *textReader {
	return &textReader{lines, engine.Record{Key: engine.LongValue(0), Value: engine.TextValue(nil)}}
}

func (r *textReader) Next() (*engine.Record, error) {
	line, err := r.next()
	if err != nil {
		return nil, err
	}
	r.rec.Key.Int, r.rec.Value.Bytes = r.start, line
	return &r.rec, nil
}
