package stripe

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/budget"
)

const attemptMetadata = "mandated_attempt"

// Stripe charges a saved payment method only together with its customer.
var credentialForm = regexp.MustCompile(`^(cus_\w+)/(\w+)$`)

// intentParams uses only what the ledger fixed at redemption, so that every resend is the same.
// A release that changes them makes Stripe refuse the resends of charges then under way.
func intentParams(a *budget.Attempt) (*sdk.PaymentIntentCreateParams, error) {
	ids := credentialForm.FindStringSubmatch(a.Credential)
	if ids == nil {
		return nil, errors.New("the instrument's credential must be a Stripe customer and payment method, as cus_123/pm_456")
	}
	amount, err := stripeUnits(a.Amount)
	if err != nil {
		return nil, err
	}
	return &sdk.PaymentIntentCreateParams{
		Params: sdk.Params{IdempotencyKey: new(a.IdempotencyKey())},
		Amount: &amount, Currency: new(strings.ToLower(a.Amount.Currency)), Customer: &ids[1], PaymentMethod: &ids[2],
		Confirm: new(true), OffSession: new(true),
		AutomaticPaymentMethods: &sdk.PaymentIntentCreateAutomaticPaymentMethodsParams{Enabled: new(true), AllowRedirects: new("never")},
		Metadata:                map[string]string{attemptMetadata: a.ID},
	}, nil
}

// checkIntent fails unless the intent is for exactly this attempt's money.
func checkIntent(a *budget.Attempt, intent *sdk.PaymentIntent) error {
	amount, err := stripeUnits(a.Amount)
	if err != nil || intent.Amount != amount || !strings.EqualFold(string(intent.Currency), a.Amount.Currency) || intent.Metadata[attemptMetadata] != a.ID {
		return fmt.Errorf("%w: %s is for %d %s and attempt %q, not for %s and attempt %q",
			errMismatch, intent.ID, intent.Amount, intent.Currency, intent.Metadata[attemptMetadata], a.Amount, a.ID)
	}
	// An attempt that has ended no longer has its credential.
	if a.Credential != "" && (intent.Customer == nil || !strings.HasPrefix(a.Credential, intent.Customer.ID+"/")) {
		return fmt.Errorf("%w: %s is for another customer", errMismatch, intent.ID)
	}
	return nil
}
