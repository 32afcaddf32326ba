package stripe_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/verifier"
)

func TestChargeIsMadeOnceAndSignedFor(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		if err := w.chargeAt(t.Context(), w.Service); err != nil {
			t.Fatal(err)
		}
		w.turn()
	}
	a, intent := w.want(budget.Succeeded, 1), w.stripe.Charges()[0]
	if intent.Amount != hotelCents || intent.Currency != "eur" || intent.Metadata["mandated_attempt"] != a.ID {
		t.Errorf("Stripe charged %+v", intent)
	}
	if a.Processor != stripe.PartyID || a.PaymentID != intent.ID || a.PSPConfirmationID != intent.LatestCharge || a.Receipt == "" {
		t.Errorf("the attempt is %+v", a)
	}
	w.wantCalls(stripetest.Create, 1)
}

func TestFailureComesWithItsCodeAndLeavesNothingToPay(t *testing.T) {
	for name, c := range map[string]struct {
		act           stripetest.Act
		code, decline string
	}{
		"decline":         {stripetest.Decline("insufficient_funds"), "card_declined", "insufficient_funds"},
		"authentication":  {stripetest.Decline("authentication_required"), "authentication_required", "authentication_required"},
		"requires_action": {stripetest.NeedAction, "authentication_required", "authentication_required"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.stripe.On(stripetest.Cancel, stripetest.Fail)
			w.charge(c.act)
			w.want(budget.Unknown, 0) // it could still be paid
			w.turn()
			a := w.want(budget.Failed, 0)
			if intent := w.stripe.Intents()[0]; a.Error != c.code || a.DeclineCode != c.decline || intent.Status != "canceled" {
				t.Errorf("the error is %q, %q, and the intent %s", a.Error, a.DeclineCode, intent.Status)
			}
			w.holdAnother()
			w.charge(c.act)
			w.want(budget.Failed, 0)
			w.wantCalls(stripetest.Create, 2)
		})
	}
}

func TestReasonOutlivesACancelWhoseAnswerIsLost(t *testing.T) {
	w := newWorld(t)
	w.stripe.On(stripetest.Cancel, stripetest.ChargeThenDrop)
	w.stripe.On(stripetest.Retrieve, stripetest.Fail)
	w.charge(stripetest.Decline("stolen_card"))
	w.turn()
	w.turn()
	if a := w.want(budget.Failed, 0); a.DeclineCode != "stolen_card" {
		t.Errorf("the decline code is %q", a.DeclineCode)
	}
}

func TestUserPaysJustBeforeTheCancel(t *testing.T) {
	w := newWorld(t)
	w.stripe.On(stripetest.Cancel, stripetest.LoseToSuccess)
	w.charge(stripetest.NeedAction)
	w.want(budget.Succeeded, 1)
}

func TestProcessingIsWaitedFor(t *testing.T) {
	w := newWorld(t)
	for decline, end := range map[string]budget.State{"": budget.Succeeded, "insufficient_funds": budget.Failed} {
		before := len(w.stripe.Charges())
		w.holdAnother()
		w.charge(stripetest.Process)
		w.turnAfter(time.Minute)
		w.want(budget.Submitted, before)
		intents := w.stripe.Intents()
		w.stripe.Finish(intents[len(intents)-1].ID, decline)
		charges := len(w.stripe.Charges())
		w.turnAfter(time.Minute)
		w.want(end, charges)
	}
	w.wantCalls(stripetest.Create, 2)
	w.wantCalls(stripetest.Cancel, 1)
}

func TestRefusedFirstSendIsAFailure(t *testing.T) {
	w := newWorld(t)
	for credential, code := range map[string]string{
		stripetest.Customer + "/pm_gone": "resource_missing",
		stripetest.PaymentMethod:         "not_chargeable",
	} {
		account := w.Settings()
		account.Instruments[0].Credential[stripe.PartyID] = credential
		w.Admin.Put(servicetest.Path("/v1/accounts", servicetest.Account), account).Is(http.StatusOK)
		w.holdAnother()
		w.charge()
		if a := w.want(budget.Failed, 0); a.Error != code {
			t.Errorf("the error is %q; want %q", a.Error, code)
		}
	}
	w.wantCalls(stripetest.Create, 1)
}

func TestNothingIsSentWithoutARedemption(t *testing.T) {
	for name, prevent := range map[string]func(*world){
		"paused":         func(w *world) { w.Admin.Put("/v1/pause", `{"paused":true}`).Is(http.StatusOK) },
		"lapsed":         func(w *world) { w.Advance(verifier.DefaultTokenTTL) },
		"redeemed":       func(w *world) { w.Redeem(w.held) },
		"another amount": func(w *world) { w.held.Attempt.Amount.Minor++ },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			prevent(w)
			if w.chargeAt(t.Context(), w.Service) == nil {
				t.Error("the charge gave no error")
			}
			w.turn()
			w.wantCalls(stripetest.Create, 0)
		})
	}
}

func TestOnlyTheListedPayeesAreCharged(t *testing.T) {
	w := newWorld(t, func(c *stripe.Config, _ *verifier.ChargerHost) { c.Payees = []string{"hotel"} })
	if charger := w.processorOf(w.Service); !charger.Handles(t.Context(), "hotel") || charger.Handles(t.Context(), w.held.Attempt.Payee.ID) {
		t.Error("the processor handles the wrong payees")
	}
	w.charge()
	w.want(budget.Pending, 0)
}
