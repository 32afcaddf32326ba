package verifier

import (
	"context"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/verifier/api"
)

const chargerInterval = 500 * time.Millisecond

// A Charger is a processor that runs inside the service, and completes the payments of quotes.
type Charger interface {
	// Handles reports whether this charger takes payments to the payee.
	Handles(ctx context.Context, payeeID string) bool
	// Charge redeems the token, charges once and applies the signed receipt. It is safe to repeat,
	// also at once and after a crash. Once the token is redeemed, what is left is for Resume.
	Charge(ctx context.Context, token string, attempt api.Attempt) error
	// Resume carries on with the charges whose outcome is open. The service calls it again and again.
	Resume(ctx context.Context) error
	// Notify takes a webhook call from the payment provider.
	Notify(ctx context.Context, signature string, body []byte) error
}

func (s *Service) startCharger(ctx context.Context) (err error) {
	if s.config.NewCharger != nil {
		s.charger, err = s.config.NewCharger(ctx, ChargerHost{Service: s, Pool: s.pool, Log: s.config.Log})
	}
	return err
}

func (s *Service) resumeCharges(ctx context.Context) {
	if s.charger != nil {
		s.every(ctx, chargerInterval, "resume charges", s.charger.Resume)
	}
}

// NotifyCharger passes on a webhook call. Its signature is the authentication.
func (s *Service) NotifyCharger(ctx context.Context, signature string, body []byte) error {
	if s.charger == nil {
		return api.NewProblem(http.StatusNotFound, "not_found", "the built-in processor is off")
	}
	return s.charger.Notify(ctx, signature, body)
}
