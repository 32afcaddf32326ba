package budget

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Presentation is a chain whose signatures and bindings have verified.
type Presentation struct {
	Account string
	Client  string
	DryRun  bool
	// Evidence is what the agent sent, and Assessment what the stateless checks
	// made of it at VerifiedAt, for Audiences.
	Evidence   mandate.Presentation
	Assessment *mandate.Assessment
	VerifiedAt time.Time
	Audiences  []string
	// Acceptance is the receipt to keep if it is accepted. The caller signs it
	// beforehand, so that the one writer does not have to; it must never be shown otherwise.
	Acceptance string
	Processors Processors
}

// Reserve decides a presentation: it holds the money and issues a token, stores
// a refusal, or repeats the answer that this closed mandate got before.
func (l *Ledger) Reserve(ctx context.Context, p Presentation) (Decision, error) {
	r := reservation{Presentation: p, draft: p.draft()}
	return run(ctx, l, r.gather, r.decide)
}

type reservation struct {
	Presentation
	draft Attempt
}

func (p *Presentation) draft() Attempt {
	as, payment := p.Assessment, p.Assessment.Payment
	a := Attempt{
		Key: Key{p.Account, as.ID}, Client: p.Client, MandateIDs: as.MandateIDs,
		TransactionID: payment.TransactionID, PayeeID: payment.Payee.ID, Amount: payment.Amount,
		AttemptDetails: AttemptDetails{
			AP2Version: mandate.Version, References: as.References,
			PayeeName: payment.Payee.Name, PayeeWebsite: payment.Payee.Website, Instrument: payment.Instrument,
			Deferred: as.DeferredReferences, NotBefore: payment.ExecutionDate, Secret: rand.Text(),
		},
	}
	if as.CheckoutID != "" {
		a.Cart = digest(a.PayeeID, as.CheckoutID)
	}
	return a
}

func (r *reservation) gather(b *book) {
	a := &r.draft
	for _, first := range b.wantNamed(a.ID) {
		r.gatherResend(b, first)
	}
	for _, id := range a.MandateIDs {
		b.owners.want(id)
		b.mandates.want(Key{a.Account, id})
	}
	b.wantRivals(a)
	account := b.accounts.want(a.Account)
	if account != nil && account.Unknown > 0 {
		b.unknowns.want(a.lookalike())
	}
	if account != nil && account.Settings != nil && account.Settings.Limits.ReviewNewPayees {
		b.payees.want(a.payeeKey())
	}
}

func (r *reservation) decide(b *book) (Decision, error) {
	if first := b.named(r.draft.ID); len(first) > 0 {
		return r.resend(b, first[0])
	}
	if err := b.stopped(r.Account); err != nil {
		return Decision{}, err
	}
	a := new(r.draft)
	a.CreatedAt = b.now
	mandates := r.mandates(b)
	refusal := r.checkAuthority(b, mandates)
	if refusal == nil {
		refusal = checkPurchase(b, a)
	}
	if refusal == nil && b.hasUnknownLookalike(a) {
		return Decision{}, conflict(OutcomeUnknown, "a payment of %s to %q may already have gone through; wait for its outcome", a.Amount, a.PayeeID)
	}
	var retryAt time.Time
	if refusal == nil {
		refusal, retryAt = checkCounters(mandates, a)
	}
	if refusal == nil {
		refusal, retryAt = b.checkLimits(a)
	}
	switch {
	case r.DryRun:
		return rehearsal(a, mandates, refusal, retryAt), nil
	case refusal != nil:
		r.refuse(b, a, mandates, refusal, retryAt)
	default:
		r.accept(b, a, mandates)
	}
	return b.answer(a), nil
}

// mandates returns the chain's counters, fresh for those that this account has not used.
func (r *reservation) mandates(b *book) []*Mandate {
	ids, terms := r.draft.MandateIDs, r.Assessment.Terms
	mandates := make([]*Mandate, len(ids))
	for i, id := range ids {
		key := Key{r.Account, id}
		if mandates[i] = b.mandates.get(key); mandates[i] != nil {
			continue
		}
		mandates[i] = &Mandate{Key: key, RootID: ids[0]}
		if i < len(terms) {
			mandates[i].Terms = terms[i]
		}
	}
	return mandates
}

func (r *reservation) accept(b *book, a *Attempt, mandates []*Mandate) {
	for _, m := range mandates {
		if b.mandates.get(m.Key) == nil {
			m.fixBudget()
			m.FirstSeq = b.account(a.Account).LastSeq + 1
			b.mandates.add(m.Key, m)
			b.owners.add(m.ID, &m.Key)
		}
	}
	data := r.open(b, a, mandates)
	if b.needsReview(a) {
		b.holdForReview(a, r.Assessment.ExpiresAt, r.actor(), data)
		return
	}
	if data.Receipt = r.Acceptance; data.Receipt == "" {
		data.Receipt = b.sign(a, nil)
	}
	b.issueToken(a, r.Processors, r.actor(), data)
}

func (r *reservation) refuse(b *book, a *Attempt, mandates []*Mandate, why *mandate.Refusal, retryAt time.Time) {
	a.State, a.Secret, a.Ending = Refused, "", b.ending(a, why)
	a.Ending.RetryAt = retryAt
	b.totals.count(a, +1)
	data := r.open(b, a, mandates)
	data.Amount, data.Counters, data.Reason, data.Receipt = a.Amount, countersOf(mandates), why.Reason, a.Ending.Receipt
	b.recordFor(a, "attempt."+string(Refused), r.actor(), data)
}

// open stores a new attempt, and returns the evidence for the event that must follow.
func (r *reservation) open(b *book, a *Attempt, mandates []*Mandate) EventData {
	account := b.account(a.Account)
	a.Seq = account.LastSeq + 1
	b.addAttempt(a)
	b.addRoute(a.ID, a.Key)
	for _, form := range forms(a.References) {
		b.addRoute(form, a.Key)
	}
	if checkout := r.Assessment.CheckoutReferences; checkout != nil {
		for _, form := range forms(*checkout) {
			b.addRoute(orderRoute(form), a.Key)
		}
	}
	for i, m := range mandates {
		if b.mandates.get(m.Key) != nil {
			m.presentedBy(a.Client, i == len(mandates)-1)
			b.mandates.touch(m.Key)
		}
	}
	data := r.evidence()
	data.SettingsSeq = account.SettingsSeq
	return data
}

func (r *reservation) evidence() EventData {
	return EventData{AP2Version: mandate.Version, Presentation: &r.Evidence, Relied: r.Assessment.Relied, Audiences: r.Audiences, VerifiedAt: r.VerifiedAt}
}

func (r *reservation) actor() string { return "agent:" + r.Client }

func forms(r mandate.References) []string {
	return slices.DeleteFunc([]string{r.SDHash, r.JWT, r.Presentation}, func(form string) bool { return form == "" })
}
