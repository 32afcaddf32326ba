package verifier

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	exportPage        = 500
	exportPageTimeout = 20 * time.Second
)

// ExportAttempts writes every attempt that the query selects, newest first, as [api.CSV] or [api.JSONLines].
// It holds one page at a time. If it fails, it has written either nothing or, last, [api.ExportCutOff].
func (s *Service) ExportAttempts(ctx context.Context, caller Caller, q api.AttemptQuery, format string, w io.Writer) error {
	if format != api.CSV && format != api.JSONLines {
		return api.BadRequest("format must be csv or jsonl, not %.100q", format)
	}
	for q.Page = (api.Page{Limit: new(exportPage)}); ; {
		next, err := s.exportPage(ctx, caller, q, format, w)
		if err != nil && q.Cursor != "" {
			_, _ = io.WriteString(w, api.ExportCutOff) // the writer may be what failed
		}
		if err != nil || next == nil {
			return err
		}
		q.Cursor = *next
	}
}

func (s *Service) exportPage(ctx context.Context, caller Caller, q api.AttemptQuery, format string, w io.Writer) (next *string, err error) {
	ctx, cancel := context.WithTimeout(ctx, exportPageTimeout)
	defer cancel()
	page, err := s.Attempts(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if format == api.CSV {
		err = csv.NewWriter(&text).WriteAll(csvRows(page.Attempts, q.Cursor == ""))
	} else {
		err = writeJSONLines(&text, page.Attempts)
	}
	if err == nil {
		_, err = w.Write(text.Bytes())
	}
	return page.Next, err
}

func writeJSONLines(w io.Writer, attempts []api.Attempt) error {
	lines := jsontext.NewEncoder(w)
	for i := range attempts {
		if err := json.MarshalEncode(lines, &attempts[i]); err != nil {
			return err
		}
	}
	return nil
}
