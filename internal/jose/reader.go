package jose

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Reader steps through JSON in memory without copying it, and checks its
// syntax, its UTF-8 and that no name is repeated. After a fault it reads as if
// the input had ended, so that only [Reader.Close] needs checking.
type Reader struct {
	data    []byte
	source  bytes.Buffer
	decoder jsontext.Decoder
	err     error
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader starts reading data, which holds one JSON value.
func NewReader(data []byte) *Reader {
	r := readers.Get().(*Reader)
	r.reset(data)
	return r
}

func (r *Reader) reset(data []byte) {
	r.data, r.source, r.err = data, *bytes.NewBuffer(data), nil
	r.decoder.Reset(&r.source)
}

// Peek returns the kind of the next token, or 0 after a fault.
func (r *Reader) Peek() jsontext.Kind {
	if r.err != nil {
		return 0
	}
	kind := r.decoder.PeekKind()
	if kind == 0 {
		r.Step()
	}
	return kind
}

// More reports whether the current object or array has anything left.
func (r *Reader) More() bool {
	kind := r.Peek()
	return kind != 0 && kind != '}' && kind != ']'
}

// Step passes one token, such as a bracket.
func (r *Reader) Step() {
	if r.err == nil {
		_, r.err = r.decoder.ReadToken()
	}
}

// Value returns the next name or whole value, as a slice of the input.
func (r *Reader) Value() jsontext.Value {
	if r.err != nil {
		return nil
	}
	var value jsontext.Value
	value, r.err = r.decoder.ReadValue()
	end := int(r.decoder.InputOffset())
	return r.data[end-len(value) : end : end]
}

// Rest returns the input after the last token read.
func (r *Reader) Rest() []byte { return r.data[r.decoder.InputOffset():] }

// Fail stops reading. The first fault is the one that Close returns.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Close returns the first fault, or complains of text after the value.
// The Reader must not be used again.
func (r *Reader) Close() error {
	err := r.err
	if err == nil && len(bytes.TrimLeft(r.Rest(), " \t\r\n")) > 0 {
		err = Errorf(Malformed, "text after the JSON value")
	}
	r.reset(nil)
	readers.Put(r)
	if _, ours := err.(*Error); ours || err == nil { //nolint:errorlint // Fail's errors are never wrapped.
		return err
	}
	return Errorf(Malformed, "invalid JSON: %.200v", err)
}
