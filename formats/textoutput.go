package formats

import (
	"io"

	"github.com/mapside/mapside/engine"
	"github.com/mapside/mapside/internal/bufpool"
	"github.com/mapside/mapside/internal/bulk"
)

// TextOutput is Hadoop's TextOutputFormat: key, separator, value, LF. A Null
// key or value is left out, with the separator.
type TextOutput struct {
	Separator *string // nil is a tab
}

// Extension implements engine.OutputFormat.
func (TextOutput) Extension() string { return "" }

// NewWriter implements engine.OutputFormat.
func (f TextOutput) NewWriter(w io.Writer) (engine.RecordWriter, error) {
	return f.NewPieceWriter(w, true, true)
}

// NewPieceWriter implements engine.PieceFormat.
func (f TextOutput) NewPieceWriter(w io.Writer, _, _ bool) (engine.RecordWriter, error) {
	t := &textWriter{outBuffer: newOutBuffer(w), separator: "\t"}
	if f.Separator != nil {
		t.separator = *f.Separator
	}
	return t, nil
}

type textWriter struct {
	outBuffer
	separator string
}

func (w *textWriter) Write(rec *engine.Record) error {
	b := w.buf
	switch {
	case rec.Value.Kind == engine.Null && rec.Key.Kind == engine.Null:
		return nil
	case rec.Value.Kind == engine.Null:
		return w.keep(append(engine.AppendText(b, &rec.Key), '\n'))
	case rec.Key.Kind == engine.Null:
		return w.keep(append(engine.AppendText(b, &rec.Value), '\n'))
	case rec.Key.Kind == engine.Text:
		b = bulk.Append(b, rec.Key.Bytes)
	default:
		b = engine.AppendText(b, &rec.Key)
	}
	if len(w.separator) == 1 {
		b = append(b, w.separator[0])
	} else {
		b = append(b, w.separator...)
	}
	return w.keep(append(engine.AppendText(b, &rec.Value), '\n'))
}

// Buffer implements bulk.Text.
func (w *textWriter) Buffer() (buf []byte, separator string) { return w.buf, w.separator }

// Keep implements bulk.Text. A caller that is short of room finds a buffer that is at least half empty.
func (w *textWriter) Keep(buf []byte) error {
	if w.buf = buf; len(buf) < bufpool.Size/2 {
		return nil
	}
	return w.flush()
}

// An outBuffer gathers whole records, which writers append to buf, into large writes.
type outBuffer struct {
	w   io.Writer
	buf []byte
}

// flushAt leaves room for a usual record, so that the buffer seldom grows.
const flushAt = bufpool.Size - 8<<10

func newOutBuffer(w io.Writer) outBuffer { return outBuffer{w, bufpool.Get()} }

// keep takes the buffer back from a writer that has appended to it.
func (o *outBuffer) keep(buf []byte) error {
	if o.buf = buf; len(buf) < flushAt {
		return nil
	}
	return o.flush()
}

func (o *outBuffer) flush() error {
	_, err := o.w.Write(o.buf)
	o.buf = o.buf[:0]
	return err
}

func (o *outBuffer) Close() error {
	err := o.flush()
	bufpool.Put(o.buf)
	o.buf = nil
	return err
}
