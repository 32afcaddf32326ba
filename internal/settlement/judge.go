package settlement

import (
	"cmp"
	"fmt"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Finding is one difference between the file and the ledger, or one attempt that was resolved.
type Finding struct {
	Kind   string     `json:"kind"`
	Detail string     `json:"detail"`
	File   Entry      `json:"file,omitzero"`
	Ledger api.Charge `json:"ledger,omitzero"`
}

// An Entry is a row as it was understood.
type Entry struct {
	Line      int            `json:"line"`
	Reference string         `json:"reference,omitempty"`
	PaymentID string         `json:"payment_id,omitempty"`
	Amount    mandate.Amount `json:"amount"`
	Status    string         `json:"status"`
}

// The kinds of finding.
const (
	missingInLedger  = "missing_in_ledger"
	missingInFile    = "missing_in_file"
	ambiguous        = "ambiguous"
	listedTwice      = "listed_twice"
	currencyDiffers  = "currency_differs"
	amountDiffers    = "amount_differs"
	statusDiffers    = "status_differs"
	paymentIDDiffers = "payment_id_differs"
	resolvable       = "resolvable"
	resolved         = "resolved"
)

// expected is the status that agrees with each state of an attempt.
var expected = map[string]status{
	"succeeded": succeeded,
	"review":    pending, "pending": pending, "submitted": pending, "unknown": pending,
	"failed": failed, "expired": failed, "cancelled": failed, "refused": failed,
}

// fits reports whether the row has a payment's amount or, for a refund, part of it.
func (r *row) fits(paid mandate.Amount) bool {
	return r.Amount == paid || r.Status == refund && r.Amount.Currency == paid.Currency && r.Amount.Minor < paid.Minor
}

func (m *match) finding(kind, format string, args ...any) []Finding {
	r := &m.Row
	f := Finding{Kind: kind, Detail: fmt.Sprintf(format, args...), File: Entry{r.Line, r.key(0), r.PaymentID, r.Amount, string(r.Status)}}
	if len(m.Charges) == 1 {
		f.Ledger = m.Charges[0]
	}
	return []Finding{f}
}

// judge says what differs, by the rows counted so far. A row that it passes would pass at the end too.
func (c *Comparison) judge(m match) []Finding {
	r := &m.Row
	switch {
	case r.Line == 0:
		return m.finding(missingInFile, "%s, %s in the ledger, has no row", m.Charges[0].Amount, m.Charges[0].State)
	case len(m.Charges) > 1:
		return m.finding(ambiguous, "%q fits %d attempts: give the attempt's id", m.Charges[0].FoundBy, len(m.Charges))
	case len(m.Charges) == 0:
		return append(m.finding(missingInLedger, "%q, %s, %s in the file, fits no attempt of this processor",
			cmp.Or(r.key(0), r.PaymentID), r.Amount, r.Status), c.judgeRepeat(m, tally{})...)
	}
	t := c.attempts.of(m.Charges[0].AttemptID)
	if repeat := c.judgeRepeat(m, t); repeat != nil {
		return append(repeat, m.judgeAmount()...)
	}
	return append(m.judgeAmount(), c.judgeStatus(m, t)...)
}

func (c *Comparison) judgeRepeat(m match, attempt tally) []Finding {
	for _, t := range []tally{attempt, c.payments.of(m.Row.PaymentID)} {
		if first := int(t.paidAt); m.Row.Status == succeeded && first != 0 && first != m.Row.Line {
			return m.finding(listedTwice, "line %d has a success for the same attempt or payment id", first)
		}
	}
	return nil
}

func (m *match) judgeAmount() []Finding {
	ours, kind := m.Charges[0].Amount, amountDiffers
	if m.Row.fits(ours) {
		return nil
	}
	if m.Row.Amount.Currency != ours.Currency {
		kind = currencyDiffers
	}
	return m.finding(kind, "%s in the file, %s in the ledger", m.Row.Amount, ours)
}

func (c *Comparison) judgeStatus(m match, t tally) []Finding {
	r, ours := &m.Row, &m.Charges[0]
	want := expected[ours.State]
	switch {
	case r.Status == succeeded && want == succeeded && r.PaymentID != "" && r.PaymentID != ours.PaymentID:
		return m.finding(paymentIDDiffers, "%q in the file, %q in the ledger", r.PaymentID, ours.PaymentID)
	case r.Status == want, r.Status == pending && t.definite(), r.Status == refund && (want == succeeded || t.paidAt != 0):
		return nil
	}
	kind, obstacle := statusDiffers, ""
	if (ours.State == "submitted" || ours.State == "unknown") && r.Status != refund {
		if obstacle = c.obstacle(r, ours, t); obstacle == "" {
			kind = resolvable
		}
	}
	return m.finding(kind, "%s in the file, %s in the ledger%s", r.Status, ours.State, obstacle)
}

// obstacle says why a row with an outcome does not prove it.
func (c *Comparison) obstacle(r *row, ours *api.Charge, t tally) string {
	switch {
	case t.has(markDoubt):
		return "; no proof, since a row has another amount or fits several attempts"
	case t.contradicts(r.Status), c.payments.of(r.PaymentID).contradicts(r.Status):
		return "; no proof, since another row contradicts or repeats it"
	case r.Status == succeeded && r.PaymentID == "":
		return "; no proof, since a success needs a payment_id"
	case r.Status == failed && len(ours.OtherProcessors) > 0:
		return fmt.Sprintf("; no proof, since nobody redeemed it and %q could have charged too", ours.OtherProcessors)
	}
	return ""
}
