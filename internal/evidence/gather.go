package evidence

import (
	"context"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
)

// maxEntries bounds a bundle. An agent cannot add to an attempt's entries, so it cannot push one past this.
const maxEntries = 1000

// Gather returns the numbers of the account's events that an attempt's bundle needs, in order.
func Gather(ctx context.Context, ledger *budget.Ledger, a *budget.Attempt) ([]int64, error) {
	g := gathering{ledger: ledger, attempt: a}
	for _, step := range []func(context.Context) error{g.addHistory, g.addSpellings, g.addOrders} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	slices.Sort(g.seqs)
	if g.seqs = slices.Compact(g.seqs); len(g.seqs) > maxEntries {
		return nil, mandate.Refuse(mandate.TooLarge, "the attempt has more than %d events: prove them one at a time", maxEntries)
	}
	return g.seqs, nil
}

type gathering struct {
	ledger    *budget.Ledger
	attempt   *budget.Attempt
	seqs      []int64
	spellings []int64
	unmatched []string // the references of receipts that name another spelling than the first
}

func (g *gathering) addHistory(ctx context.Context) error {
	filter := budget.EventFilter{Account: g.attempt.Account, AttemptID: g.attempt.ID}
	for page := (budget.Page{Limit: maxEntries}); ; {
		events, next, err := g.ledger.Events(ctx, filter, page)
		for _, e := range events {
			g.add(e)
		}
		if page.Cursor = next; err != nil || next == "" || len(g.seqs) > maxEntries {
			return err
		}
	}
}

func (g *gathering) add(e *budget.Event) {
	if isSpelling(e) {
		g.spellings = append(g.spellings, e.Seq)
		return
	}
	g.seqs = append(g.seqs, e.Seq)
	if e.Data.SettingsSeq != 0 {
		g.seqs = append(g.seqs, e.Data.SettingsSeq)
	}
	if reference := claimOf(e.Data.Receipt, "reference"); isReport(e) && formOf(g.attempt.References, reference) == "" {
		g.unmatched = append(g.unmatched, reference)
	}
}

// addSpellings takes only the resends that a receipt refers to: an agent can make any number.
func (g *gathering) addSpellings(ctx context.Context) error {
	for _, seq := range g.spellings {
		if len(g.unmatched) == 0 {
			break
		}
		e, err := g.ledger.Event(ctx, g.attempt.Account, seq)
		if err != nil {
			return err
		}
		refs, before := referencesOf(&e), len(g.unmatched)
		g.unmatched = slices.DeleteFunc(g.unmatched, func(reference string) bool { return formOf(refs, reference) != "" })
		if len(g.unmatched) < before {
			g.seqs = append(g.seqs, seq)
		}
	}
	return nil
}

// addOrders also takes the decision that each Checkout Receipt was filed under, which may hold its Checkout Mandate.
func (g *gathering) addOrders(ctx context.Context) error {
	if g.attempt.TransactionID == "" {
		return nil
	}
	orders, err := g.ledger.Orders(ctx, g.attempt, budget.Page{Limit: maxEntries})
	if err != nil {
		return err
	}
	for _, order := range orders {
		named, err := g.ledger.Named(ctx, order.AttemptID)
		if err != nil {
			return err
		}
		g.seqs = append(g.seqs, order.Seq)
		if i := slices.IndexFunc(named, func(a budget.Attempt) bool { return a.Account == order.Account }); i >= 0 {
			g.seqs = append(g.seqs, named[i].Seq)
		}
	}
	return nil
}
