// Package verdict reports what offline verification made of a mandate.
package verdict

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mandated-ap2/mandated/internal/terminal"
	"github.com/mandated-ap2/mandated/mandate"
)

// Verdict is the decision on a mandate as a first use, with the checks that led to it.
type Verdict struct {
	Valid  bool           `json:"valid"`
	Error  string         `json:"error,omitzero"`
	Reason mandate.Reason `json:"reason,omitzero"`
	Detail string         `json:"detail,omitzero"`

	Reference     string             `json:"reference,omitzero"`
	References    mandate.References `json:"references,omitzero"`
	TransactionID string             `json:"transaction_id,omitzero"`
	MandateIDs    []string           `json:"mandate_ids,omitzero"`
	Amount        mandate.Amount     `json:"amount,omitzero"`
	Payee         mandate.Merchant   `json:"payee,omitzero"`
	Deferred      []string           `json:"deferred,omitempty"` // hashes of open Checkout Mandates

	Checks []mandate.Check `json:"checks"` // empty if the chain itself failed
}

// Of takes the results of an assessment. It returns err only if that is not a refusal.
func Of(a *mandate.Assessment, err error) (*Verdict, error) {
	if refusal, ok := errors.AsType[*mandate.Refusal](err); ok {
		return refused(refusal, nil), nil
	} else if err != nil {
		return nil, err
	}
	if refusal := a.AsFirstUse(); refusal != nil {
		checks := a.Checks()
		if a.Refusal == nil {
			checks = append(checks, mandate.Check{Name: "first use", Reason: refusal.Reason, Detail: refusal.Detail})
		}
		return refused(refusal, checks), nil
	}
	return &Verdict{
		Valid: true, Reference: a.References.SDHash, References: a.References, TransactionID: a.Payment.TransactionID,
		MandateIDs: append([]string{}, a.MandateIDs...), Amount: a.Payment.Amount, Payee: a.Payment.Payee,
		Deferred: a.DeferredReferences, Checks: a.Checks(),
	}, nil
}

func refused(r *mandate.Refusal, checks []mandate.Check) *Verdict {
	return &Verdict{Error: r.Reason.AP2Error(), Reason: r.Reason, Detail: r.Detail, Checks: checks}
}

// String lists the checks and then the decision, safe to print.
func (v *Verdict) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, check := range v.Checks {
		mark := "ok"
		if check.Reason != "" {
			mark = "FAILED"
		}
		fmt.Fprintf(table, "%s\t%s\n", mark, terminal.Safe(check.Title()+": "+check.Detail))
	}
	if len(v.Checks) > 0 {
		fmt.Fprintln(table)
	}
	for _, line := range v.conclusion() {
		fmt.Fprintln(table, terminal.Safe(line))
	}
	_ = table.Flush() // a Builder never fails
	return out.String()
}

func (v *Verdict) conclusion() []string {
	if !v.Valid {
		return []string{fmt.Sprintf("REFUSED: %s (%s): %s", v.Reason, v.Error, v.Detail)}
	}
	lines := []string{"VALID: " + v.purchase(), "  reference       " + v.Reference, "  transaction_id  " + v.TransactionID}
	for _, id := range v.MandateIDs {
		lines = append(lines, "  open mandate    "+id)
	}
	for _, hash := range v.Deferred {
		lines = append(lines, "Deferred to redemption: payment.reference to the open Checkout Mandate "+hash)
	}
	return append(lines, "Judged as a first use: only a ledger can see a replay, a spent budget or a revocation.")
}

// purchase leaves out what a checkout does not show.
func (v *Verdict) purchase() string {
	what := "an order"
	if v.Amount != (mandate.Amount{}) {
		what = v.Amount.String()
	}
	if v.Payee.ID == "" {
		return what
	}
	return fmt.Sprintf("%s to %q", what, v.Payee.ID)
}
