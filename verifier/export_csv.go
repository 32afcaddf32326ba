package verifier

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mandated-ap2/mandated/verifier/api"
)

var csvHeader = []string{
	"id", "created_at", "account", "state", "amount", "amount_minor", "refunded_minor", "currency",
	"payee_id", "payee_name", "instrument_id", "transaction_id", "reference", "mandate_ids",
	"client", "processor", "payment_id", "reason", "error", "decline_code",
}

func csvRows(attempts []api.Attempt, withHeader bool) (rows [][]string) {
	if withHeader {
		rows = append(rows, csvHeader)
	}
	for i := range attempts {
		rows = append(rows, csvRow(&attempts[i]))
	}
	return rows
}

func csvRow(a *api.Attempt) []string {
	var major, minor string // blank if a refused mandate had no valid amount
	if a.Amount.Validate() == nil {
		major, minor = a.Amount.Major(), strconv.FormatInt(a.Amount.Minor, 10)
	}
	var refunded int64
	for _, refund := range a.Refunds {
		refunded += refund.Amount.Minor
	}
	row := []string{
		a.ID, a.CreatedAt.UTC().Format(time.RFC3339Nano), a.Account, a.State, major, minor, strconv.FormatInt(refunded, 10), a.Amount.Currency,
		a.Payee.ID, a.Payee.Name, a.Instrument.ID, a.TransactionID, a.Reference, strings.Join(a.MandateIDs, " "),
		a.Client, a.Processor, a.PaymentID, a.Reason, a.Error, a.DeclineCode,
	}
	for i, cell := range row {
		row[i] = inert(cell)
	}
	return row
}

// inert puts an apostrophe before text that a spreadsheet could run as a formula.
// Text that starts with one gets another, so that dropping the first always gives the text back.
func inert(cell string) string {
	first, _ := utf8.DecodeRuneInString(cell)
	if strings.ContainsRune("=+-@'＝＋－＠", first) || unicode.IsSpace(first) || unicode.IsControl(first) {
		return "'" + cell
	}
	return cell
}
