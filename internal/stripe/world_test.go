package stripe_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/internal/stripetest/connected"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	hotelCents = 214_80
	// pastAnyWait is longer than any lease or back-off.
	pastAnyWait = 30 * time.Minute
)

// A world is a service, its stand-in, and one held payment. Only the test gives turns, and no call times out.
type world struct {
	*servicetest.Service
	t      *testing.T
	stripe *stripetest.Server
	held   api.Decision

	processors sync.Map // by *verifier.Service
}

// keeping starts each replica's processor, and keeps it for processorOf.
func (w *world) keeping() connected.Starter {
	return func(c stripe.Config, ctx context.Context, host verifier.ChargerHost) (verifier.Charger, error) {
		processor, err := c.Start(ctx, host)
		w.processors.Store(host.Service, processor)
		return processor, err
	}
}

func (w *world) processorOf(replica *servicetest.Service) verifier.Charger {
	processor, _ := w.processors.Load(replica.Verifier)
	return processor.(verifier.Charger)
}

// byHand keeps the service's background work away from a processor.
type byHand struct{ verifier.Charger }

func (byHand) Resume(context.Context) error { return nil }

type adjustment func(*stripe.Config, *verifier.ChargerHost)

func newWorld(t *testing.T, adjustments ...adjustment) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t}
	w.Service, w.stripe = connected.StartCustom(t, servicetest.Options{Unchecked: true},
		func(c stripe.Config, ctx context.Context, host verifier.ChargerHost) (verifier.Charger, error) {
			c.Timeout = time.Minute
			for _, adjust := range adjustments {
				adjust(&c, &host)
			}
			processor, err := w.keeping()(c, ctx, host)
			return byHand{processor}, err
		})
	t.Cleanup(func() { w.wantNoSecretIn(w.Log.String()) })
	w.holdAnother()
	return w
}

func (w *world) holdAnother() { w.held = w.Hold(w.Allow(500_00), hotelCents) }

func (w *world) chargeAt(ctx context.Context, replica *servicetest.Service) error {
	err := w.processorOf(replica).Charge(ctx, w.held.Token, *w.held.Attempt)
	if err != nil {
		w.wantNoSecretIn(err.Error())
	}
	return err
}

// charge has the stand-in treat the next charges so. What came of it is for the ledger to say.
func (w *world) charge(acts ...stripetest.Act) {
	w.stripe.Next(acts...)
	if err := w.chargeAt(w.t.Context(), w.Service); err != nil {
		w.t.Log(err)
	}
}

func (w *world) resumeAt(replica *servicetest.Service) {
	if err := w.processorOf(replica).Resume(w.t.Context()); err != nil {
		w.t.Error(err)
	}
}

// turnAfter lets time pass, and gives a turn to what is then due.
func (w *world) turnAfter(d time.Duration) {
	w.Advance(d)
	w.resumeAt(w.Service)
}

func (w *world) turn() { w.turnAfter(pastAnyWait) }

func (w *world) attempt() api.Attempt {
	w.t.Helper()
	return servicetest.Read[api.Attempt](w.Admin.Get(servicetest.Path("/v1/attempts", w.held.Attempt.ID)))
}

func (w *world) resolveAsFailed() {
	w.Admin.Post(servicetest.Path("/v1/attempts", w.held.Attempt.ID, "resolve"), `{"outcome":"failed","note":"not in the dashboard"}`).Is(http.StatusOK)
}

// want checks the attempt's state, and how often money has been taken.
func (w *world) want(state budget.State, charges int) api.Attempt {
	w.t.Helper()
	a := w.attempt()
	if budget.State(a.State) != state || len(w.stripe.Charges()) != charges {
		w.t.Fatalf("the attempt is %s with %d charges; want %s with %d\n%s", a.State, len(w.stripe.Charges()), state, charges, w.Log)
	}
	w.wantNoSecretIn(a.ErrorDescription)
	return a
}

func (w *world) wantCalls(call stripetest.Call, want int) {
	w.t.Helper()
	if got := w.stripe.Calls(call); got != want {
		w.t.Errorf("%s was called %d times; want %d", call, got, want)
	}
}

func (w *world) wantExceptions(kinds ...budget.Kind) {
	w.t.Helper()
	got := servicetest.Read[api.Exceptions](w.Admin.Get("/v1/exceptions?open=true")).Exceptions
	if len(got) != len(kinds) || len(got) > 0 && got[0].Kind != string(kinds[0]) {
		w.t.Errorf("the exceptions are %+v; want %v", got, kinds)
	}
}

func (w *world) wantNoSecretIn(text string) {
	for _, secret := range []string{stripetest.APIKey, stripetest.WebhookSecret, stripetest.Customer, stripetest.PaymentMethod, w.held.Token} {
		if strings.Contains(text, secret) {
			w.t.Errorf("%s is in %s", secret, text)
		}
	}
}

// lookalike is a paid intent that some other program made with the attempt's id.
func (w *world) lookalike() stripetest.Intent {
	return stripetest.Intent{
		Amount: hotelCents, Currency: "eur", Customer: stripetest.Customer, Status: "succeeded",
		Metadata: map[string]string{"mandated_attempt": w.held.Attempt.ID},
	}
}
