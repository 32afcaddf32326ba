package stripe_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/internal/stripetest/connected"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const hotelCents = 214_80

// A world is a service, its stand-in, and one held payment.
type world struct {
	*servicetest.Service
	t      *testing.T
	stripe *stripetest.Server
	held   api.Decision
}

func newWorld(t *testing.T, acts ...stripetest.Act) *world {
	t.Helper()
	t.Parallel()
	s, standIn := connected.StartWith(t, servicetest.Options{Unchecked: true})
	standIn.Next(acts...)
	w := &world{Service: s, t: t, stripe: standIn, held: s.Hold(s.Allow(500_00), hotelCents)}
	t.Cleanup(func() { w.wantNoSecretIn(s.Log.String()) })
	return w
}

func (w *world) charge() error {
	err := w.Verifier.Charger().Charge(w.t.Context(), w.held.Token, *w.held.Attempt)
	if err != nil {
		w.wantNoSecretIn(err.Error())
	}
	return err
}

func (w *world) wantNoSecretIn(text string) {
	for _, secret := range []string{stripetest.APIKey, stripetest.WebhookSecret, stripetest.Customer, stripetest.PaymentMethod, w.held.Token} {
		if strings.Contains(text, secret) {
			w.t.Errorf("%s is in %s", secret, text)
		}
	}
}

func (w *world) attempt() api.Attempt {
	w.t.Helper()
	return servicetest.Read[api.Attempt](w.Admin.Get(servicetest.Path("/v1/attempts", w.held.Attempt.ID)).Is(http.StatusOK))
}

func (w *world) is(state budget.State) bool { return budget.State(w.attempt().State) == state }

func (w *world) want(state budget.State, charges int) {
	w.t.Helper()
	if got := w.attempt().State; budget.State(got) != state || len(w.stripe.Charges()) != charges {
		w.t.Fatalf("the attempt is %s with %d charges; want %s with %d\n%s", got, len(w.stripe.Charges()), state, charges, w.Log)
	}
}

// runUntil lets time pass, and the background work with it, until the attempt has ended.
func (w *world) runUntil(state budget.State, charges int) {
	w.t.Helper()
	w.Eventually("the attempt is "+string(state), func() bool {
		w.Advance(2 * time.Second)
		return !budget.State(w.attempt().State).Holds()
	})
	w.want(state, charges)
}
