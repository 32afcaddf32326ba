package budget

import (
	"context"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Redemption is a processor's request to charge: the token, and what it is about to charge for.
type Redemption struct {
	Processor string
	Account   string // if set, the only account that the processor may reach
	Token     string

	TransactionID    string
	PayeeID          string
	Amount           mandate.Amount
	OpenCheckoutHash string

	Processors Processors
}

// A Grant is what a processor needs to charge.
type Grant struct {
	Attempt        Attempt
	Credential     string // "" if the instrument has none for this processor
	PaymentMandate string
}

// Redeem spends a token. The processor that spent it gets the same grant again
// until the attempt ends. A refusal leaves the token as it was.
func (l *Ledger) Redeem(ctx context.Context, r Redemption) (Grant, error) {
	grant, err := run(ctx, l, r.gather, r.decide)
	if err == nil && grant.PaymentMandate == "" {
		grant.PaymentMandate, err = l.paymentMandate(ctx, &grant.Attempt)
	}
	return grant, err
}

func (r *Redemption) gather(b *book) {
	for _, a := range b.wantNamed(attemptIDOf(r.Token)) {
		b.wantToMove(a.Key)
		b.chains.want(eventKey{a.Account, a.Seq})
	}
}

func (r *Redemption) decide(b *book) (Grant, error) {
	named := b.named(attemptIDOf(r.Token))
	if len(named) == 0 || !named[0].hasToken(r.Token) || (r.Account != "" && r.Account != named[0].Account) {
		return Grant{}, mandate.Refuse(TokenUnknown, "no attempt has this token")
	}
	a := named[0]
	if refusal := r.checkScope(a); refusal != nil {
		return Grant{}, refusal
	}
	again := a.State.Holds() && !a.Restored && a.Processor == r.Processor && b.now.Before(a.RedeemedAt.Add(redeemAgainFor))
	if !again {
		if err := r.spend(b, a); err != nil {
			return Grant{}, err
		}
	}
	return Grant{Attempt: *a, Credential: a.Credential, PaymentMandate: b.chains.get(eventKey{a.Account, a.Seq})}, nil
}

func (r *Redemption) checkScope(a *Attempt) *mandate.Refusal {
	switch {
	case a.Processor != r.Processor && !r.Processors.Lists(r.Processor, a.PayeeID):
		return mandate.Refuse(mandate.WrongProcessor, "processor %q does not list the payee of this token", r.Processor)
	case r.TransactionID != a.TransactionID:
		return mandate.Refuse(ScopeMismatch, "the token is for transaction_id %q, not %q", a.TransactionID, r.TransactionID)
	case r.PayeeID != a.PayeeID:
		return mandate.Refuse(ScopeMismatch, "the token is for payee %q, not %q", a.PayeeID, r.PayeeID)
	case r.Amount != a.Amount:
		return mandate.Refuse(ScopeMismatch, "the token is for %s, not %s", a.Amount, r.Amount)
	case len(a.Deferred) > 0 && r.OpenCheckoutHash == "":
		return mandate.Refuse(mandate.CheckoutMismatch, "the mandate has a payment.reference: send the open_checkout_hash that the merchant gave you")
	case slices.ContainsFunc(a.Deferred, func(hash string) bool { return hash != r.OpenCheckoutHash }):
		return mandate.Refuse(mandate.CheckoutMismatch, "open_checkout_hash %q is not the mandate's payment.reference", r.OpenCheckoutHash)
	}
	return nil
}

func (r *Redemption) spend(b *book, a *Attempt) error {
	b.cancelIfRevoked(a, r.Processors)
	settings := b.settings(a.Account)
	switch {
	case a.State.Holds() && a.Redeemed() && a.Processor != r.Processor:
		return conflict(TokenSpent, "another processor has redeemed this token")
	case a.State == Pending && a.Overtaken:
		return conflict(TokenSpent, "an earlier attempt has paid this purchase after all, so do not charge")
	case a.State == Pending && !a.redeemable(b.now):
		return conflict(TokenSpent, "the token lapsed at %s", a.TokenExpiresAt.Format(time.RFC3339))
	case a.State != Pending:
		return conflict(TokenSpent, "the attempt is %s, and its token cannot be redeemed any more", a.State)
	case b.stopped(a.Account) != nil:
		return b.stopped(a.Account)
	case b.now.Before(a.NotBefore):
		return conflict(NotDue, "the payment is due from %s", a.NotBefore.Format(time.RFC3339))
	}
	if refusal := checkInstrument(settings, a.Instrument); refusal != nil {
		return refusal
	}
	credential := settings.instrument(a.Instrument.ID, a.Instrument.Type).credentialFor(r.Processor)
	if credential != "" && slices.ContainsFunc(b.mandatesOf(a), func(m *Mandate) bool { return m.Revoked }) {
		// The hold stays, since someone may have charged without us; but we hand out nothing.
		return conflict(TokenSpent, "the mandate has been revoked")
	}
	a.Processor, a.RedeemedAt, a.Credential = r.Processor, b.now, credential
	b.move(a, Submitted, "processor:"+r.Processor, EventData{})
	a.Deadline = b.now.Add(b.ReceiptTimeout)
	return nil
}
