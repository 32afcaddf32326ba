package settlement

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxIDBytes        = 512
	idempotencyPrefix = "mandated-" // the rest of an idempotency key is the attempt's id
)

func (r *Reader) parse(cells []string, into *row) (err error) {
	switch {
	case r.footer != 0:
		return fmt.Errorf("a payment follows line %d, which has no id or no status and was taken for a total: complete or delete that line", r.footer)
	case len(cells) > len(r.header.cells):
		return fmt.Errorf("the row has %d cells and the header %d: put quotes around each cell that holds %q", len(cells), len(r.header.cells), r.header.separator)
	}
	word := cmp.Or(r.cell(cells, statusField), r.format.Status)
	if word == "" {
		return fmt.Errorf("the row %.80q has no status: complete or delete it", strings.Join(cells, string(r.header.separator)))
	}
	if into.Status = r.words[fold(word)]; into.Status == "" {
		return fmt.Errorf("the status %.80q is unknown: give --status '%.80[1]s=MEANING', with succeeded, failed, pending, refund or ignore", word)
	}
	if err := cmp.Or(r.parseType(cells, into), r.parseIDs(cells, into)); err != nil {
		return err
	}
	var negative bool
	into.Amount, negative, err = r.format.parseAmount(r.cell(cells, amountField), cmp.Or(r.cell(cells, currencyField), r.format.Currency))
	if negative {
		into.Status = refund
	}
	return err
}

// parseType keeps the status only of the payment's own row: a void that succeeded is no payment that did.
func (r *Reader) parseType(cells []string, into *row) error {
	switch word := r.cell(cells, typeField); {
	case r.words[fold(word)] == refund:
		into.Status = refund
	case !slices.Contains(r.types, fold(word)):
		return fmt.Errorf("the type %.80q is unknown: give --status '%.80[1]s=MEANING', with payment, refund or ignore", word)
	}
	return nil
}

func (r *Reader) parseIDs(cells []string, into *row) error {
	for _, f := range idFields {
		id, err := parseID(r.cell(cells, f))
		switch {
		case err != nil:
			return fmt.Errorf("the %s %.80q %w", f, r.cell(cells, f), err)
		case f == paymentField:
			into.PaymentID = id
		case id != "":
			into.Names = append(into.Names, strings.TrimPrefix(id, idempotencyPrefix))
		}
	}
	if len(into.Names) == 0 && into.PaymentID == "" {
		return errors.New("the row has no id: add one, or skip such rows with --status WORD=ignore")
	}
	return nil
}

// spoilt is a long number that a spreadsheet rounded, or its verdict on an id that starts with a dash.
var spoilt = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|#(NAME\?|VALUE!|REF!|N/A))$`)

// parseID undoes the two ways of making a spreadsheet keep a cell as text.
func parseID(cell string) (string, error) {
	id := strings.TrimPrefix(cell, "'")
	if quoted, ok := strings.CutPrefix(id, `="`); ok {
		id = strings.TrimSuffix(quoted, `"`)
	}
	switch {
	case spoilt.MatchString(id):
		return "", errors.New("is what a spreadsheet made of an id: use the processor's own file, or import that column as text")
	case len(id) > maxIDBytes:
		return "", fmt.Errorf("is longer than %d bytes", maxIDBytes)
	case !utf8.ValidString(id) || strings.Contains(id, "\x00"):
		return "", errors.New("is not text: save the file as UTF-8")
	}
	return id, nil
}
