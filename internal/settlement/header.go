package settlement

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

var idFields = []field{attemptField, idempotencyField, referenceField, paymentField}

// A header is the line that names the columns.
type header struct {
	line      int
	separator rune
	cells     []string // folded
	text      string
	columns   map[field]int
}

// findHeader reads up to the first line that names an amount and an id, split by any usual separator.
func findHeader(in *bufio.Reader, names map[field][]string) (header, error) {
	separators := ",;\t|"
	var best header
	for line := 1; line <= maxTitleLines; line++ {
		text, err := in.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return best, err
		}
		if strings.Contains(strings.TrimSpace(text), "\r") {
			return best, fmt.Errorf(`line %d ends in CR alone, as in "CSV (Macintosh)": save the file as "CSV UTF-8"`, line)
		}
		if stated, ok := strings.CutPrefix(strings.Trim(text, "\"\r\n"), "sep="); ok && stated != "" {
			separators = stated
			continue
		}
		for _, separator := range separators {
			h := splitHeader(line, text, separator, names)
			if h.has(amountField) && slices.ContainsFunc(idFields, h.has) {
				return h, nil
			}
			if len(h.columns) > len(best.columns) || len(h.columns) == len(best.columns) && len(h.cells) > len(best.cells) {
				best = h
			}
		}
	}
	return best, best.explain(names)
}

func splitHeader(line int, text string, separator rune, names map[field][]string) header {
	h := header{line: line, separator: separator, text: strings.TrimSpace(text), columns: map[field]int{}}
	h.cells, _ = h.records(strings.NewReader(text)).Read() // a line that is not CSV is a title
	for i, cell := range h.cells {
		h.cells[i] = fold(cell)
	}
	for field, choices := range names {
		for _, name := range slices.Backward(choices) {
			if i := slices.Index(h.cells, name); i >= 0 {
				h.columns[field] = i
			}
		}
	}
	return h
}

func (h header) records(in io.Reader) *csv.Reader {
	records := csv.NewReader(in)
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = h.separator, -1, true
	records.TrimLeadingSpace = h.separator != '\t' // which would swallow empty cells
	return records
}

func (h header) has(f field) bool {
	_, ok := h.columns[f]
	return ok
}

// explain says why the line most like a header is none.
func (h header) explain(names map[field][]string) error {
	switch {
	case h.text == "":
		return errors.New("there is no header: the file is empty")
	case !h.has(amountField):
		return h.errorf("has no column named any of %q: give --column amount=NAME", names[amountField])
	}
	return h.errorf("has no column for any of %v: give one, such as --column reference=NAME", idFields)
}

// check refuses a header that lacks a column, or leaves a choice between two.
func (h header) check(f Format) error {
	for _, name := range slices.Sorted(maps.Keys(f.Columns)) {
		if f.Columns[name] != "" && !h.has(field(name)) {
			return h.errorf("has no column %q, which --column gives for %s", f.Columns[name], name)
		}
	}
	for _, i := range slices.Sorted(maps.Values(h.columns)) {
		if slices.Contains(h.cells[i+1:], h.cells[i]) {
			return h.errorf("has two columns named %q: rename one", h.cells[i])
		}
	}
	return cmp.Or(h.either(currencyField, "--currency", f.Currency), h.either(statusField, "--assume-status", f.Status))
}

func (h header) either(f field, flag, stated string) error {
	switch {
	case !h.has(f) && stated == "":
		return h.errorf("has no %s column: give --column %[1]s=NAME, or %s for all rows", f, flag)
	case h.has(f) && stated != "":
		return h.errorf("has a %s column: leave out %s", f, flag)
	}
	return nil
}

func (h header) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: the header %.200q %s", h.line, h.text, fmt.Sprintf(format, args...))
}
