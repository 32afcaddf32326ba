package verifier

import (
	"context"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// payPoll is how often a call looks whether another call's turn has ended.
	payPoll = 100 * time.Millisecond
	// maxClaimBytes bounds the memory of turns, which outlive their requests.
	maxClaimBytes = 256 << 10
)

// PayQuote claims a quote with a closed mandate, unless it has been claimed, and carries its
// payment on. It answers within [Config.PayWait], and the payment goes on without the caller.
func (s *Service) PayQuote(ctx context.Context, caller Caller, id string, payment api.QuotePayment) (api.Quote, error) {
	q, err := s.quotes.find(ctx, caller, id)
	if err == nil && q.claim == nil {
		err = s.claim(ctx, q, payment)
	}
	if err != nil {
		return api.Quote{}, err
	}
	ended, err := s.startTurn(ctx, budget.Key{Account: q.Account, ID: q.ID})
	if err != nil {
		return api.Quote{}, err
	}
	if q, err = s.awaitTurn(ctx, q, ended); err != nil {
		return api.Quote{}, err
	}
	if q.claim == nil { // it expired while the mandate was being verified
		return api.Quote{}, quoteExpired(q)
	}
	return s.quoteView(ctx, q)
}

func (s *Service) claim(ctx context.Context, q *quote, payment api.QuotePayment) error {
	switch {
	case !s.config.Now().Before(q.ExpiresAt):
		return quoteExpired(q)
	case payment.PaymentMandate == "":
		return api.BadRequest("payment_mandate is required, since the quote has not been claimed")
	case len(payment.PaymentMandate)+len(payment.CheckoutMandate)+len(payment.OpenCheckoutMandate) > maxClaimBytes:
		return api.BadRequest("the mandates that pay a quote may have at most %d bytes together", maxClaimBytes)
	}
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	p := budget.Presentation{Account: q.Account, Evidence: evidenceOf(payment.Presentation(q.Quote)), VerifiedAt: s.config.Now(), Audiences: s.config.Audiences}
	assessment, err := s.assess(ctx, &p, parties)
	if err != nil {
		return err
	}
	if refusal := assessment.Refusal; refusal != nil && refusal.Reason == mandate.WrongAudience { // a dry run's mandate must not spend the quote
		return refusal
	}
	if err := q.fits(assessment, p.VerifiedAt); err != nil {
		return err
	}
	return s.quotes.claim(ctx, q, payment, assessment.ID, s.config.Now())
}

func quoteExpired(q *quote) error {
	return api.NewProblem(http.StatusConflict, api.QuoteExpired, "the quote expired at %s: ask for a new one", q.ExpiresAt.Format(time.RFC3339))
}

func (q *quote) fits(signed *mandate.Assessment, now time.Time) error {
	differs := func(member string, given, quoted any) error {
		return unquotable(api.QuoteMismatch, "the mandate's %s is %.600q, and the quote's is %.600q", member, given, quoted)
	}
	switch p := signed.Payment; {
	case p.TransactionID != q.TransactionID:
		return differs("transaction_id", p.TransactionID, q.TransactionID)
	case p.Payee != q.Payee:
		return differs("payee", p.Payee, q.Payee)
	case p.Amount != q.Amount:
		return differs("amount", p.Amount, q.Amount)
	case !sameInstrument(q.Instrument, p.Instrument):
		return differs("instrument", []string{p.Instrument.ID, p.Instrument.Type}, []string{q.Instrument.ID, q.Instrument.Type})
	case p.ExecutionDate.After(now):
		return unquotable(api.QuoteMismatch, "the mandate's execution_date is %s, and a quote is paid at once", p.ExecutionDate.Format(time.RFC3339))
	case len(signed.DeferredReferences) > 0: // the merchant would get nothing to confirm them by
		return unquotable(api.QuoteMismatch, "the mandate has a payment.reference, so checkout_mandate is required")
	}
	return nil
}

// awaitTurn returns the quote once no replica is working on it, or the wait is over.
// ended is nil unless the turn is this call's own.
func (s *Service) awaitTurn(ctx context.Context, q *quote, ended <-chan struct{}) (_ *quote, err error) {
	wait, cancel := context.WithTimeout(ctx, s.config.PayWait)
	defer cancel()
	if ended != nil {
		select {
		case <-ended:
		case <-wait.Done():
		}
	}
	for {
		if q, err = s.quotes.find(ctx, q.payer(), q.ID); err != nil || !q.leased() || wait.Err() != nil {
			return q, err
		}
		select {
		case <-time.After(payPoll):
		case <-wait.Done():
		}
	}
}
