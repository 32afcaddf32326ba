package stripe_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/internal/stripetest/connected"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// This one has a real timeout, and the service's own background work.
func TestHotelBookingWithATimeout(t *testing.T) {
	t.Parallel()
	w := &world{t: t}
	w.Service, w.stripe = connected.StartCustom(t, servicetest.Options{Unchecked: true}, w.keeping())
	w.holdAnother()
	w.charge(stripetest.ChargeThenHang)
	w.Eventually("Stripe has charged", func() bool { return len(w.stripe.Charges()) > 0 })
	w.charge() // "try again"
	w.want(budget.Unknown, 1)
	w.Eventually("the charge is found", func() bool {
		w.Advance(time.Second)
		return w.attempt().State != string(budget.Unknown)
	})
	w.want(budget.Succeeded, 1)
	w.wantCalls(stripetest.Create, 1)
	w.wantNoSecretIn(w.Log.String())
}

func TestNoAnswerIsUnknownAndResolvedByReading(t *testing.T) {
	for name, c := range map[string]struct {
		act            stripetest.Act
		charged, sends int
	}{
		"charged, then 500":     {stripetest.ChargeThenFail, 1, 1},
		"charged, then dropped": {stripetest.ChargeThenDrop, 1, 1},
		"500":                   {stripetest.Fail, 0, 2},
		"502 from a proxy":      {stripetest.BadGateway, 0, 2},
		"dropped":               {stripetest.Drop, 0, 2},
		"key in use":            {stripetest.KeyInUse, 0, 2},
		"idempotency error":     {stripetest.KeyMisused, 0, 2},
		"lock timeout":          {stripetest.LockTimeout, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.charge(c.act)
			doubted := w.want(budget.Unknown, c.charged)
			events := servicetest.Read[api.Events](w.Auditor.Get(servicetest.Path("/v1/attempts", doubted.ID, "history"))).Events
			if actor := events[len(events)-1].Actor; actor != "processor:mandated-stripe" {
				t.Errorf("%s doubts the charge; want the processor", actor)
			}
			w.turnAfter(time.Minute)
			w.want(budget.Succeeded, 1)
			w.wantCalls(stripetest.Create, c.sends)
			w.wantCalls(stripetest.Search, 0)
		})
	}
}

func TestResendIsAReplayWhenTheListLags(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenDrop)
	account := w.Settings() // the card changes meanwhile, and the resend must not
	w.Admin.Put(servicetest.Path("/v1/accounts", servicetest.Account), account).Is(http.StatusOK)
	w.stripe.On(stripetest.List, stripetest.Lag)
	w.turn()
	w.want(budget.Succeeded, 1)
	w.wantCalls(stripetest.Create, 2)
}

func TestRefusedResendSaysNothingOfTheFirstSend(t *testing.T) {
	w := newWorld(t)
	w.stripe.On(stripetest.List, stripetest.Lag, stripetest.Lag)
	w.charge(stripetest.ChargeThenDrop, stripetest.Unauthorized, stripetest.RateLimit)
	for range 2 {
		w.turn()
		w.want(budget.Unknown, 1)
	}
	w.turn()
	w.want(budget.Succeeded, 1)
}

// If net/http repeated the request by itself, the refusal would pass for the answer to the only send.
func TestBrokenConnectionIsNotSilentlyRetried(t *testing.T) {
	w := newWorld(t)
	w.charge() // leaves a connection to be used again
	w.holdAnother()
	w.charge(stripetest.ChargeThenDrop, stripetest.Unauthorized)
	w.want(budget.Unknown, 2)
	w.wantCalls(stripetest.Create, 2)
}

func TestRateLimitBacksOff(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.RateLimit, stripetest.RateLimit)
	for _, step := range []struct {
		wait  time.Duration
		sends int
	}{{time.Second, 1}, {2 * time.Second, 2}, {3 * time.Second, 2}} {
		w.turnAfter(step.wait)
		w.charge()
		w.want(budget.Submitted, 0)
		w.wantCalls(stripetest.Create, step.sends)
	}
	w.turnAfter(3 * time.Second)
	w.want(budget.Succeeded, 1)
}

func TestChargeIsFoundOnALaterPage(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenDrop)
	for range 250 {
		w.stripe.Add(stripetest.Intent{Customer: stripetest.Customer, Status: "canceled"})
	}
	w.stripe.On(stripetest.List, stripetest.Act{}, stripetest.RateLimit, stripetest.BadGateway)
	w.stripe.ForgetKeys() // so that any resend would show
	for range 2 {
		w.turn()
		w.want(budget.Unknown, 1)
	}
	w.turn()
	w.want(budget.Succeeded, 1)
	w.wantCalls(stripetest.List, 2+1+3)
}

func TestNothingIsResentAfter23Hours(t *testing.T) {
	w := newWorld(t)
	w.stripe.On(stripetest.List, slices.Repeat([]stripetest.Act{stripetest.Lag}, 3)...)
	w.charge(stripetest.ChargeThenFail)
	w.turnAfter(23*time.Hour - time.Minute)
	w.wantCalls(stripetest.Create, 2)
	w.stripe.ForgetKeys()
	for _, wait := range []time.Duration{time.Minute, 2 * time.Hour} {
		w.turnAfter(wait)
		w.charge()
		w.want(budget.Unknown, 1)
	}
	w.wantCalls(stripetest.List, 3)
	w.wantExceptions(budget.UnknownTooLong)
	w.turn()
	w.want(budget.Succeeded, 1)
	w.wantCalls(stripetest.Create, 2)
	w.wantExceptions()
}

func TestChargeThatStripeNeverTookFailsAfter23Hours(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.RateLimit)
	w.turnAfter(23 * time.Hour)
	if a := w.want(budget.Failed, 0); a.Error != "not_sent" {
		t.Errorf("the error is %q", a.Error)
	}
}

func TestNothingIsResentOnceAPersonHasResolved(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.Fail)
	w.resolveAsFailed()
	w.turn()
	w.charge()
	w.want(budget.Failed, 0)
}
