package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/stripetest"
)

func startStandIn(t *testing.T) *stripetest.Server {
	standIn, err := stripetest.New(time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(standIn.Close)
	return standIn
}

func TestServeRefusesABadStripeSetUp(t *testing.T) {
	s := newShell(t)
	serve := " MANDATED_STRIPE_URL=" + startStandIn(t).URL + " mandated serve --listen 127.0.0.1:0 "
	const key = "MANDATED_STRIPE_API_KEY=sk_test_hush"
	for script, wanted := range map[string]string{
		serve + "--stripe-payee hotel": "needs both",
		key + serve:                    "needs both",
		key + serve + "--stripe-payee hotel --sandbox":                                "the sandbox moves no money",
		key + serve + "--stripe-payee hotel --stripe-url nowhere":                     "the URL of Stripe's API",
		key + " MANDATED_STRIPE_WEBHOOK_SECRET=hush" + serve + "--stripe-payee hotel": "starts with whsec_",
		key + " MANDATED_STRIPE_API_KEY_FILE=key" + serve:                             "not both",
		"MANDATED_STRIPE_API_KEY=pk_test_hush" + serve + "--stripe-payee hotel":       "starts with sk_ or rk_",
		"MANDATED_STRIPE_API_KEY_FILE=sk_test_hush" + serve:                           "cannot be read: no such file",
		"touch empty; MANDATED_STRIPE_API_KEY_FILE=empty" + serve:                     "is empty",
	} {
		if output := s.exits(2, script, wanted); strings.Contains(output, "hush") {
			t.Errorf("a secret is in %s", output)
		}
	}
}

func TestServeEnrolsStripeWithOneKeyAcrossRestarts(t *testing.T) {
	s, standIn := newShell(t), startStandIn(t)
	s.ok("echo " + stripetest.WebhookSecret + " > secret")
	s.env = []string{stripeKeyVariable + "=" + stripetest.APIKey, stripeWebhookVariable + "_FILE=secret"}
	var parties []string
	for range 2 {
		url, stop := s.serve("--stripe-payee hotel --stripe-url " + standIn.URL)
		if status, err := standIn.Event("payment_intent.succeeded", stripetest.Intent{}).Deliver(t.Context(), url); status != http.StatusNoContent {
			t.Errorf("an event gave %d, %v", status, err)
		}
		parties = append(parties, s.ok("MANDATED_API_KEY=$(cat data/admin.key) mandated party get mandated-stripe --json --server "+url, "hotel", "P-256"))
		stop(syscall.SIGTERM)
	}
	if parties[0] != parties[1] {
		t.Errorf("a restart changed the party from %s to %s", parties[0], parties[1])
	}
}
