package settlement

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mandated-ap2/mandated/mandate"
)

// maxRowBytes stops a quote that is never closed from taking the whole file into memory.
const maxRowBytes = 1 << 20

// A row is one payment or refund of the file.
type row struct {
	Line      int
	Names     []string // attempt ids or references, the surest first
	PaymentID string
	Amount    mandate.Amount
	Status    status
}

// A FileError is a fault in the file, which names its line.
type FileError struct{ error }

// A Reader reads a settlement file row by row.
type Reader struct {
	format  Format
	words   map[string]status
	types   []string // of a payment's own row
	header  header
	limit   *io.LimitedReader
	records *csv.Reader
	footer  int // the line of a row that is no payment, and so must not be followed by one
	skipped int
}

// NewReader reads as far as the header.
func NewReader(in io.Reader, format Format) (*Reader, error) {
	words, badWords := format.words()
	names, badNames := format.columnNames()
	if err := cmp.Or(format.validate(), badWords, badNames); err != nil {
		return nil, err
	}
	limit := &io.LimitedReader{R: transform.NewReader(in, unicode.BOMOverride(transform.Nop)), N: maxRowBytes}
	text := bufio.NewReader(limit)
	h, err := findHeader(text, names)
	if err != nil {
		return nil, err
	}
	return &Reader{format: format, words: words, types: format.paymentTypes(), header: h, limit: limit, records: h.records(text)}, h.check(format)
}

// read returns up to n rows, and fewer only at the end of the file.
func (r *Reader) read(n int) ([]row, error) {
	rows := make([]row, 0, n)
	for len(rows) < n {
		cells, line, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && !r.skips(cells, line) {
			rows = append(rows, row{Line: line})
			err = r.parse(cells, &rows[len(rows)-1])
		}
		if err != nil {
			return nil, FileError{fmt.Errorf("line %d: %w", line, err)}
		}
	}
	return rows, nil
}

// next returns a record's cells, trimmed, without the empty ones at its end.
func (r *Reader) next() (cells []string, line int, err error) {
	r.limit.N = maxRowBytes
	cells, err = r.records.Read()
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, r.header.line + bad.StartLine, fmt.Errorf("%w: put the cell in quotes, and double each quote in it", bad.Err)
	}
	if err != nil {
		return nil, r.header.line, err
	}
	line, _ = r.records.FieldPos(0)
	if r.limit.N == 0 {
		err = errors.New("the row is longer than 1 MiB")
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, r.header.line + line, err
}

func (r *Reader) cell(cells []string, f field) string {
	if i, ok := r.header.columns[f]; ok && i < len(cells) {
		return cells[i]
	}
	return ""
}

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt)($|[ :])`)

// skips reports whether a record is empty, the header again, a total, a closing note, or of a kind to ignore.
func (r *Reader) skips(cells []string, line int) bool {
	if len(cells) == 0 || fold(r.cell(cells, amountField)) == r.header.cells[r.header.columns[amountField]] {
		return true
	}
	word, label := r.cell(cells, statusField), cells[slices.IndexFunc(cells, func(cell string) bool { return cell != "" })]
	switch {
	case r.words[fold(word)] == ignored, r.words[fold(r.cell(cells, typeField))] == ignored:
	case totalLabel.MatchString(label) && (word == "" || word == label):
	case word == "" && r.lacksID(cells), len(cells) == 1 && strings.Contains(label, " "):
		r.footer = cmp.Or(r.footer, line)
	default:
		return false
	}
	r.skipped++
	return true
}

func (r *Reader) lacksID(cells []string) bool {
	return !slices.ContainsFunc(idFields, func(f field) bool { return r.cell(cells, f) != "" })
}
