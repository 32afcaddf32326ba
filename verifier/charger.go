package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Charger is a processor that runs inside the service, and completes the payments of quotes.
type Charger interface {
	// Handles reports whether this charger takes payments to the payee.
	Handles(ctx context.Context, payeeID string) bool
	// Charge redeems the token, charges once and applies the signed receipt. It is safe to
	// repeat, also at once and after a crash. An error leaves the outcome to the ledger.
	Charge(ctx context.Context, token string, attempt api.Attempt) error
}
