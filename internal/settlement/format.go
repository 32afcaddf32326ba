// Package settlement matches a processor's settlement CSV against the ledger, through the API.
//
// A [Reader] turns the file into rows, [Compare] matches all of them without
// changing anything, and [Comparison.Report] says what differs and resolves what the file proves.
package settlement

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Format is what the user states about a file. Only Unit is required.
type Format struct {
	Unit     string            // of amounts: "major" or "minor"
	Decimal  string            // "." or ","; if blank, an amount that could have either is an error
	Columns  map[string]string // a field to its column's name; a blank name leaves the field out
	Words    map[string]string // a status or type word to what it means
	Currency string            // for a file with no currency column
	Status   string            // for a file with no status column
}

// A status is what a row says of a payment.
type status string

const (
	succeeded status = "succeeded"
	failed    status = "failed"
	pending   status = "pending"
	refund    status = "refund"
	ignored   status = "ignore"
)

var defaultWords = map[status][]string{
	succeeded: {"succeeded", "success", "successful", "paid", "settled", "captured", "completed"},
	failed:    {"failed", "failure", "error", "declined", "refused", "rejected", "denied", "cancelled", "canceled", "voided"},
	pending:   {"pending", "processing", "submitted", "authorized", "authorised"},
	refund:    {"refund", "refunded", "partiallyrefunded"},
	ignored:   nil,
}

// paymentType is the meaning of a type word that marks the payment's own row. It is no status.
const paymentType = "payment"

// paymentTypes returns those words, folded.
func (f Format) paymentTypes() []string {
	words := []string{"", "payment", "charge", "sale", "purchase", "capture"}
	for word, meaning := range f.Words {
		if meaning == paymentType {
			words = append(words, fold(word))
		}
	}
	return words
}

// A field is something that a column can hold.
type field string

const (
	attemptField     field = "attempt_id"
	idempotencyField field = "idempotency_key"
	referenceField   field = "reference"
	paymentField     field = "payment_id"
	amountField      field = "amount"
	currencyField    field = "currency"
	statusField      field = "status"
	typeField        field = "type"
)

// defaultColumns has each field's column names, folded, the best first.
var defaultColumns = map[field][]string{
	attemptField:     {"attemptid", "attempt"},
	idempotencyField: {"idempotencykey"},
	referenceField:   {"reference", "merchantreference", "ref"},
	paymentField:     {"paymentid", "pspreference", "chargeid"},
	amountField:      {"amount", "grossamount", "gross"},
	currencyField:    {"currency", "currencycode"},
	statusField:      {"status", "state", "result", "outcome"},
	typeField:        {"type", "transactiontype"},
}

// fold makes "Payment ID" and "payment_id" one name.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func (f Format) validate() error {
	switch {
	case f.Unit != "major" && f.Unit != "minor":
		return fmt.Errorf("--unit must be major (38.20) or minor (3820), not %q", f.Unit)
	case f.Decimal != "" && f.Decimal != "." && f.Decimal != ",":
		return fmt.Errorf("--decimal must be . or , and not %q", f.Decimal)
	case f.Currency != "" && !mandate.ValidCurrency(strings.ToUpper(f.Currency)):
		return fmt.Errorf("--currency %q is not an ISO 4217 code such as EUR", f.Currency)
	}
	return nil
}

func (f Format) words() (map[string]status, error) {
	words := map[string]status{}
	for meaning, list := range defaultWords {
		for _, word := range list {
			words[word] = meaning
		}
	}
	for word, meaning := range f.Words {
		if meaning == paymentType {
			continue
		}
		if _, known := defaultWords[status(meaning)]; !known {
			return nil, fmt.Errorf("--status %s=%s: the meaning must be one of %v, or %s for a type", word, meaning, slices.Sorted(maps.Keys(defaultWords)), paymentType)
		}
		words[fold(word)] = status(meaning)
	}
	return words, nil
}

// columnNames gives a column that the user mapped to that field alone.
func (f Format) columnNames() (map[field][]string, error) {
	names := maps.Clone(defaultColumns)
	for _, column := range f.Columns {
		for field, list := range names {
			names[field] = slices.DeleteFunc(slices.Clone(list), func(name string) bool { return name == fold(column) })
		}
	}
	for name, column := range f.Columns {
		if _, known := names[field(name)]; !known {
			return nil, fmt.Errorf("--column %s=%s: the field must be one of %v", name, column, slices.Sorted(maps.Keys(names)))
		}
		names[field(name)] = strings.Fields(fold(column))
	}
	return names, nil
}
