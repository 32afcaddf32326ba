package verifier

import (
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func attemptView(a *budget.Attempt) api.Attempt {
	counsel, end := counselOn(a), &a.Ending
	return api.Attempt{
		ID: a.ID, Account: a.Account, State: string(a.State), Reference: a.References.SDHash, References: a.References,
		TransactionID: a.TransactionID, Amount: a.Amount, Payee: a.Payee(), Instrument: a.Instrument, MandateIDs: a.MandateIDs,
		AP2Version: a.AP2Version, CreatedAt: a.CreatedAt, Client: a.Client, Advice: counsel.advice, NextAction: counsel.next,
		Processor: a.Processor, PaymentID: a.PaymentID,
		PSPConfirmationID: end.PSPConfirmationID, NetworkConfirmationID: end.NetworkConfirmationID,
		Error: end.Error, ErrorDescription: end.ErrorDescription, DeclineCode: end.DeclineCode,
		Reason: string(end.Reason), Receipt: end.Receipt,
		Refunds: views(a.Refunds, func(r budget.Refund) api.Refund {
			return api.Refund{RefundID: r.ID, Amount: mandate.Amount{Minor: r.Minor, Currency: a.Amount.Currency}, At: r.At}
		}),
	}
}

func decisionView(d *budget.Decision, dryRun bool) api.Decision {
	view := api.Decision{Receipt: d.Acceptance, Token: d.Token, Resent: d.Resent, DryRun: dryRun}
	if d.Resent || !dryRun {
		view.Attempt = new(attemptView(&d.Attempt))
	}
	if d.Token != "" {
		view.TokenExpiresAt = d.Attempt.TokenExpiresAt
	}
	if len(d.Attempt.Deferred) > 0 {
		view.Deferred = []string{"payment.reference"}
	}
	if dryRun {
		view.Mandates = views(d.Mandates, func(m budget.Mandate) api.Mandate { return mandateView(&m) })
	}
	return view
}

func mandateView(m *budget.Mandate) api.Mandate {
	view := api.Mandate{
		ID: m.ID, Account: m.Account, Revoked: m.Revoked, ExpiresAt: timeOrNull(m.Terms.ExpiresAt),
		Uses: m.Uses, MaxUses: m.Terms.MaxUses, NextAllowedAt: timeOrNull(m.NextAllowedAt()),
	}
	if b := m.Terms.Budget; b != nil {
		view.Budget = &api.Budget{Currency: b.Currency, Max: b.Max, Settled: m.Settled, Reserved: m.Reserved, Remaining: m.Remaining()}
	}
	return view
}

func exceptionView(e *budget.Exception) api.Exception {
	return api.Exception{
		ID: e.ID, Kind: string(e.Kind), At: e.At, Open: e.ClosedAt.IsZero(), Account: e.Account,
		AttemptID: e.AttemptID, Reference: e.Reference, Detail: e.Detail, ClosedAt: e.ClosedAt, Note: e.Note,
	}
}

func views[R, V any](rows []R, view func(R) V) []V {
	all := make([]V, len(rows))
	for i, row := range rows {
		all[i] = view(row)
	}
	return all
}

const defaultPageSize = 100

func pageOf(page api.Page) budget.Page {
	if page.Limit == nil {
		return budget.Page{Limit: defaultPageSize, Cursor: page.Cursor}
	}
	return budget.Page{Limit: *page.Limit, Cursor: page.Cursor}
}

func textOrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
