package auditlog

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"
)

// A Line is one entry of an export. Hash is what was logged, and Leaf is what the
// database holds at the time of the export: empty if the event is gone.
type Line struct {
	Index int64     `json:"index"`
	Hash  tlog.Hash `json:"hash"`
	Leaf  string    `json:"leaf"`
}

// WriteLines writes each value as a line of JSON, in one call of w.
func WriteLines[T any](w io.Writer, values ...T) error {
	var text bytes.Buffer
	lines := jsontext.NewEncoder(&text)
	for i := range values {
		if err := json.MarshalEncode(lines, &values[i]); err != nil {
			return err
		}
	}
	_, err := text.WriteTo(w)
	return err
}
