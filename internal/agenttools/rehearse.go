package agenttools

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A dry run takes a closed mandate before the user has agreed, and dry_run is not part of what is
// signed. So the mandate itself must be unable to pay the quote, whoever gets hold of it.

// never is an execution date before which no token can be redeemed.
var never = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	// dryRunTimeout is short, since the client would wait out a pause that the model should hear of.
	dryRunTimeout = 5 * time.Second
	rehearsalLife = time.Minute
	nobody        = "dry-run" // the audience of a rehearsal's Checkout Mandate
)

// rehearse returns the problem that paying the quote would meet now.
func (t *tools) rehearse(ctx context.Context, q api.Quote) error {
	err := t.dryRun(ctx, q, t.Signer.neverDue)
	if !refusedAs(err, mandate.ExecutionDate) && !refusedAs(err, mandate.PresetChanged) {
		return err
	}
	// The mandate may limit the date, so ask again about today.
	err = t.dryRun(ctx, q, t.Signer.forNoCheckout)
	if t.Signer.CheckoutMandate != "" && refusedAs(err, mandate.Unbounded) { // its cap may be the checkout that was left out
		return nil
	}
	return err
}

func (t *tools) dryRun(ctx context.Context, q api.Quote, sign func(api.Quote, time.Time) (api.Presentation, error)) error {
	trial, err := sign(q, t.Now())
	if err != nil {
		return err
	}
	trial.Account, trial.DryRun = t.Account, true
	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	_, err = t.Service.Present(ctx, trial)
	return err
}

func refusedAs(err error, reason mandate.Reason) bool {
	problem, ok := errors.AsType[*api.Problem](err)
	return ok && problem.Reason == string(reason)
}

func rehearsal(q api.Quote, now time.Time) mandate.Closed {
	return mandate.Closed{Payment: owed(q), IssuedAt: now, ExpiresAt: now.Add(rehearsalLife)}
}

// neverDue signs the quote's own payment and order, for a day that does not come.
func (s Signer) neverDue(q api.Quote, now time.Time) (api.Presentation, error) {
	closed := rehearsal(q, now)
	closed.Payment.ExecutionDate = never
	signed, err := s.closeBoth(closed, q.CheckoutJWT, nobody)
	return api.Presentation{
		PaymentMandate: signed.PaymentMandate, CheckoutJWT: q.CheckoutJWT,
		CheckoutMandate: signed.CheckoutMandate, OpenCheckoutMandate: signed.OpenCheckoutMandate,
	}, err
}

// forNoCheckout signs a payment like the quote's, for a checkout that no merchant has.
func (s Signer) forNoCheckout(q api.Quote, now time.Time) (api.Presentation, error) {
	closed := rehearsal(q, now)
	closed.Payment.TransactionID = sdjwt.SHA256.Sum(rand.Text())
	signed, err := s.closePayment(closed)
	return api.Presentation{PaymentMandate: signed}, err
}
