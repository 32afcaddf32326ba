package stripe_test

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/verifier"
)

const paidEvent = "payment_intent.succeeded"

func (w *world) deliver(e stripetest.Event, want int) {
	w.t.Helper()
	if status, err := e.Deliver(w.t.Context(), w.URL); status != want {
		w.t.Errorf("%s gave %d, %v; want %d", e.Body, status, err, want)
	}
}

func (w *world) event(kind string) stripetest.Event {
	return w.stripe.Event(kind, w.stripe.Intents()[0])
}

func signed(body []byte) stripetest.Event {
	return stripetest.Sign(body, stripetest.WebhookSecret, time.Now())
}

func TestEventIsActedOnOnce(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenFail)
	e := w.event(paidEvent)
	w.stripe.On(stripetest.Retrieve, stripetest.Fail)
	w.deliver(e, http.StatusServiceUnavailable)
	w.want(budget.Unknown, 1)
	w.deliver(e, http.StatusNoContent)
	w.want(budget.Succeeded, 1)
	w.Service = w.Replica()
	w.deliver(e, http.StatusNoContent)
	w.wantCalls(stripetest.Retrieve, 2)
	w.deliver(w.event("payment_intent.payment_failed"), http.StatusNoContent) // out of order
	w.want(budget.Succeeded, 1)
	w.wantExceptions()
}

func TestEventNeedsAFreshSignature(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenFail)
	e := w.event(paidEvent)
	for _, bad := range []stripetest.Event{
		{Body: e.Body},
		{Body: append(bytes.Clone(e.Body), ' '), Signature: e.Signature},
		stripetest.Sign(e.Body, "whsec_other", time.Now()),
		stripetest.Sign(e.Body, stripetest.WebhookSecret, time.Now().Add(-6*time.Minute)),
		signed([]byte(`{}`)),
		signed([]byte(`not JSON`)),
	} {
		w.deliver(bad, http.StatusBadRequest)
	}
	w.want(budget.Unknown, 1)
}

func TestEventsAreRefusedWithoutASecret(t *testing.T) {
	w := newWorld(t, func(c *stripe.Config, _ *verifier.ChargerHost) { c.WebhookSecret = "" })
	w.charge(stripetest.ChargeThenFail)
	w.deliver(stripetest.Sign(w.event(paidEvent).Body, "", time.Now()), http.StatusNotFound)
	w.want(budget.Unknown, 1)
	servicetest.Start(t).Anonymous.Post("/v1/stripe/events", `{}`).Problem(http.StatusNotFound, "not_found")
}

func TestEventOfAnotherAPIVersionCounts(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenFail)
	w.deliver(signed(append([]byte(`{"api_version":"2019-12-03",`), w.event(paidEvent).Body[1:]...)), http.StatusNoContent)
	w.want(budget.Succeeded, 1)
}

func TestStripeIsBelievedAndNotTheEvent(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.Process)
	claimed := w.stripe.Intents()[0]
	claimed.Status = "succeeded"
	w.deliver(w.stripe.Event(paidEvent, claimed), http.StatusNoContent)
	w.want(budget.Submitted, 0)
}

func TestOtherEventsAreIgnored(t *testing.T) {
	w := newWorld(t)
	w.deliver(w.stripe.Event(paidEvent, w.lookalike()), http.StatusNoContent) // we have not redeemed it
	w.charge(stripetest.ChargeThenFail)
	w.deliver(w.event("payment_intent.created"), http.StatusNoContent)
	w.deliver(w.event("charge.succeeded"), http.StatusNoContent)
	for _, id := range []string{"", "nobody's", "a\x00b"} {
		w.deliver(w.stripe.Event(paidEvent, stripetest.Intent{ID: "pi_1", Metadata: map[string]string{"mandated_attempt": id}}), http.StatusNoContent)
	}
	w.wantCalls(stripetest.Retrieve, 0)
}

func TestIntentForOtherMoneySettlesNothing(t *testing.T) {
	for name, change := range map[string]func(*stripetest.Intent){
		"amount":   func(i *stripetest.Intent) { i.Amount-- },
		"currency": func(i *stripetest.Intent) { i.Currency = "usd" },
		"customer": func(i *stripetest.Intent) { i.Customer = "cus_bob" },
		"attempt":  func(i *stripetest.Intent) { i.Metadata = nil },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.charge(stripetest.Fail, stripetest.Fail)
			other, claimed := w.lookalike(), w.lookalike()
			change(&other)
			claimed.ID = w.stripe.Add(other).ID
			w.deliver(w.stripe.Event(paidEvent, claimed), http.StatusNoContent)
			w.turn()
			w.want(budget.Unknown, 1)
		})
	}
}

func TestSecondIntentCannotFailTheFirst(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.Process)
	other := w.lookalike()
	other.Status = "canceled"
	w.deliver(w.stripe.Event("payment_intent.canceled", w.stripe.Add(other)), http.StatusNoContent)
	w.want(budget.Submitted, 0)
}

func TestChargeThatAPersonCalledFailedIsCounted(t *testing.T) {
	w := newWorld(t)
	w.charge(stripetest.ChargeThenFail)
	w.resolveAsFailed()
	w.deliver(w.event(paidEvent), http.StatusNoContent)
	w.want(budget.Succeeded, 1)
	w.wantExceptions(budget.LateSuccess)
}
