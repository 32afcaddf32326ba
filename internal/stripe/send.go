package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/budget"
)

const (
	// resendWindow ends an hour before Stripe may forget an idempotency key.
	resendWindow = 23 * time.Hour
	// clockSlack allows for the difference between our clock and Stripe's.
	clockSlack = time.Hour
	pageSize   = 100
)

var (
	errTooLateToResend = errors.New("no PaymentIntent was found, and after 23 hours a resend could charge twice")
	errRestored        = errors.New("no PaymentIntent was found, and after a restore a send could pay a purchase that has been paid another way")
	errOvertaken       = errors.New("another turn got there first")
)

// advance reads before it sends: only a charge of which Stripe shows no trace goes out again.
func (p *processor) advance(ctx context.Context, a *budget.Attempt, c charge) error {
	if c.Rejected {
		return p.reportFailure(ctx, a, "", c.Failure)
	}
	if c.IntentID != "" {
		return p.concludeByID(ctx, a, c.IntentID)
	}
	params, err := intentParams(a)
	if err != nil {
		return p.reject(ctx, a, failure{Code: "not_chargeable", Description: err.Error()}, err)
	}
	if c.Unanswered > 0 || a.Restored {
		intent, err := p.find(ctx, a, params.Customer)
		if err != nil {
			return err
		}
		if intent != nil {
			return p.conclude(ctx, a, intent)
		}
	}
	if a.Restored {
		return errRestored
	}
	if !p.host.Now().Before(a.RedeemedAt.Add(resendWindow)) {
		return p.reject(ctx, a, failure{Code: "not_sent", Description: "Stripe did not take the charge within 23 hours"}, errTooLateToResend)
	}
	return p.send(ctx, a, params)
}

// find lists the customer's intents and does not search, since search lags. A success comes before any other.
func (p *processor) find(ctx context.Context, a *budget.Attempt, customer *string) (found *sdk.PaymentIntent, err error) {
	params := &sdk.PaymentIntentListParams{
		ListParams: sdk.ListParams{Limit: new(int64(pageSize))}, Customer: customer,
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: a.RedeemedAt.Add(-clockSlack).Unix()},
	}
	for intent, err := range p.client.V1PaymentIntents.List(ctx, params).All(ctx) {
		switch {
		case err != nil:
			return nil, redact(err)
		case intent.Metadata[attemptMetadata] != a.ID:
		case intent.Status == sdk.PaymentIntentStatusSucceeded:
			return intent, nil
		default:
			found = intent
		}
	}
	return found, nil
}

// send counts itself as unanswered first, so that a crash leaves the doubt on record.
func (p *processor) send(ctx context.Context, a *budget.Attempt, params *sdk.PaymentIntentCreateParams) error {
	if err := p.store.beginSend(ctx, a.Key); err != nil {
		return err
	}
	intent, err := p.client.V1PaymentIntents.Create(ctx, params)
	if err == nil {
		return p.conclude(ctx, a, intent)
	}
	answer, ok := errors.AsType[*sdk.Error](err)
	switch {
	case ok && answer.PaymentIntent != nil && answer.HTTPStatusCode < http.StatusInternalServerError:
		return p.conclude(ctx, a, answer.PaymentIntent)
	case !ok || !didNothing(answer):
		return redact(err)
	}
	if err := p.store.discountSend(ctx, a.Key); err != nil {
		return err
	}
	if answer.HTTPStatusCode == http.StatusTooManyRequests {
		return redact(err)
	}
	return p.reject(ctx, a, failureOf(answer), fmt.Errorf("%w, which says nothing of an earlier send", redact(err)))
}

// didNothing reports whether an error proves that this one request charged nothing.
func didNothing(answer *sdk.Error) bool {
	if answer.Type == sdk.ErrorTypeIdempotency || answer.Code == sdk.ErrorCodeIdempotencyKeyInUse || answer.Code == sdk.ErrorCodeLockTimeout {
		return false
	}
	switch answer.HTTPStatusCode {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound:
		return answer.Type == sdk.ErrorTypeInvalidRequest || answer.Type == sdk.ErrorTypeCard
	}
	return answer.HTTPStatusCode == http.StatusTooManyRequests
}

// reject fails an attempt that has no PaymentIntent. If any send is unanswered, it returns doubt instead.
func (p *processor) reject(ctx context.Context, a *budget.Attempt, why failure, doubt error) error {
	rejected, err := p.store.reject(ctx, a.Key, why)
	switch {
	case err != nil:
		return err
	case !rejected:
		return doubt
	}
	return p.reportFailure(ctx, a, "", why)
}
