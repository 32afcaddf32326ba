package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

var (
	errProcessing = errors.New("the payment is processing")
	errMismatch   = errors.New("the PaymentIntent is not this attempt's")
)

// A failure is why nothing was charged. It leaves out Stripe's message, which can quote the credential.
type failure struct {
	Code        string `json:"code,omitempty"`
	DeclineCode string `json:"decline_code,omitempty"`
	Description string `json:"description,omitempty"`
}

func failureOf(answer *sdk.Error) failure {
	f := failure{Code: cmp.Or(string(answer.Code), string(answer.Type)), DeclineCode: string(answer.DeclineCode), Description: "Stripe refused the request"}
	if answer.Type == sdk.ErrorTypeCard {
		f.DeclineCode, f.Description = cmp.Or(f.DeclineCode, f.Code), "the payment method was declined"
	}
	return f
}

func failureIn(intent *sdk.PaymentIntent) failure {
	switch {
	case intent.LastPaymentError != nil:
		return failureOf(intent.LastPaymentError)
	case intent.Status == sdk.PaymentIntentStatusRequiresAction:
		const code = string(sdk.ErrorCodeAuthenticationRequired)
		return failure{Code: code, DeclineCode: code, Description: "the payment needs its user, who is away"}
	}
	return failure{}
}

func (p *processor) concludeByID(ctx context.Context, a *budget.Attempt, id string) error {
	intent, err := p.client.V1PaymentIntents.Retrieve(ctx, id, nil)
	if err != nil {
		return redact(err)
	}
	return p.conclude(ctx, a, intent)
}

// conclude signs for the two states that never change, succeeded and canceled. It waits
// for an intent that is processing, and cancels any other, since that could yet be paid.
func (p *processor) conclude(ctx context.Context, a *budget.Attempt, intent *sdk.PaymentIntent) error {
	if err := checkIntent(a, intent); err != nil {
		return err
	}
	if intent.Status == sdk.PaymentIntentStatusSucceeded {
		return p.reportSuccess(ctx, a, intent)
	}
	why, err := p.store.noteIntent(ctx, a.Key, intent.ID, failureIn(intent)) // a cancel erases the reason at Stripe
	if err != nil {
		return err
	}
	if intent.Status != sdk.PaymentIntentStatusCanceled && intent.Status != sdk.PaymentIntentStatusProcessing {
		if intent, err = p.cancel(ctx, intent.ID); err != nil {
			return err
		}
	}
	switch intent.Status {
	case sdk.PaymentIntentStatusSucceeded:
		return p.conclude(ctx, a, intent)
	case sdk.PaymentIntentStatusCanceled:
		return p.reportFailure(ctx, a, intent.ID, cmp.Or(why, failure{Code: "canceled", Description: "the payment was cancelled at Stripe"}))
	case sdk.PaymentIntentStatusProcessing:
		return errProcessing
	}
	return fmt.Errorf("%s is still %s after a cancel", intent.ID, intent.Status)
}

// cancel returns the intent as it then stands, which may be paid.
func (p *processor) cancel(ctx context.Context, id string) (*sdk.PaymentIntent, error) {
	intent, err := p.client.V1PaymentIntents.Cancel(ctx, id, &sdk.PaymentIntentCancelParams{CancellationReason: new("abandoned")})
	if answer, ok := errors.AsType[*sdk.Error](err); ok && answer.Code == sdk.ErrorCodePaymentIntentUnexpectedState {
		intent, err = p.client.V1PaymentIntents.Retrieve(ctx, id, nil)
	}
	return intent, redact(err)
}

func (p *processor) reportSuccess(ctx context.Context, a *budget.Attempt, intent *sdk.PaymentIntent) error {
	paid := receipt.Payment{Success: true, PaymentID: intent.ID, PSPConfirmationID: intent.ID}
	if intent.LatestCharge != nil {
		paid.PSPConfirmationID = intent.LatestCharge.ID
	}
	return p.report(ctx, a, paid)
}

func (p *processor) reportFailure(ctx context.Context, a *budget.Attempt, intentID string, why failure) error {
	return p.report(ctx, a, receipt.Payment{PaymentID: intentID, Error: why.Code, ErrorDescription: why.Description, DeclineCode: why.DeclineCode})
}

// report goes through the same door as any processor's receipt.
func (p *processor) report(ctx context.Context, a *budget.Attempt, outcome receipt.Payment) error {
	outcome.Issuer, outcome.IssuedAt, outcome.Reference = PartyID, p.host.Now(), a.References.SDHash
	signed, err := outcome.Sign(p.config.ReceiptKey)
	if err != nil {
		return err
	}
	if _, err := p.host.ApplyReceipt(ctx, api.Receipt{PaymentReceipt: signed}); err != nil {
		return err
	}
	return p.store.close(ctx, a.Key)
}
