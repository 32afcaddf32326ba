package httpapi_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestAResendGetsTheFirstAnswer(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	order, tooMuch := s.Order(open, 38_20), s.Order(open, 25_00)
	first := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusCreated))
	refusal := s.Agent.Post("/v1/presentations", tooMuch).Problem(http.StatusUnprocessableEntity, "budget_exceeded")

	s.Advance(time.Minute)
	order.PaymentMandate += "\n"
	equal(t, "resend", st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusOK)), first)
	equal(t, "reserved", budgetOf(s, first).Reserved, 38_20)
	other := s.NewClient(api.KeySettings{Role: api.Agent, Client: "other", Account: st.Account})
	other.Post("/v1/presentations", order).Problem(http.StatusConflict, "other_client")

	s.Advance(time.Hour)
	late := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusOK))
	equal(t, "state and token after the lapse", []string{late.Attempt.State, late.Token}, []string{"expired", ""})
	equal(t, "refusal, with the budget free again", s.Agent.Post("/v1/presentations", tooMuch).Problem(http.StatusUnprocessableEntity, "budget_exceeded"), refusal)
}

func TestADamagedResendGetsNoSignedError(t *testing.T) {
	s := start(t)
	order := s.Order(s.Allow(60_00), 10_00)
	held := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order))
	root, rest, _ := strings.Cut(order.PaymentMandate, "~")
	badSignature := root[:strings.LastIndex(root, ".")+1] + strings.Repeat("A", 86) + "~" + rest

	for _, damaged := range []string{badSignature, order.PaymentMandate + "WyJzYWx0IiwxXQ~"} {
		problem := s.Agent.Post("/v1/presentations", api.Presentation{PaymentMandate: damaged}).Problem(http.StatusConflict, "attempt_live")
		equal(t, "receipt", problem.Receipt, "")
		equal(t, "next action", problem.NextAction, api.Wait)
	}
	s.Admin.Delete("/v1/parties/" + st.IssuerID).Is(http.StatusNoContent)
	s.Agent.Post("/v1/presentations", order).Problem(http.StatusConflict, "attempt_live")
	equal(t, "state", stateOf(s, held), "pending")
}

func TestADryRunLeavesNoTrace(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	order, tooMuch := s.Order(open, 60_00), s.Order(open, 60_01)
	order.DryRun, tooMuch.DryRun = true, true

	decision := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusOK))
	equal(t, "budget", decision.Mandates[0].Budget, &api.Budget{Currency: "EUR", Max: 60_00, Remaining: 60_00})
	equal(t, "decision", decision, api.Decision{DryRun: true, Deferred: []string{}, Mandates: decision.Mandates})
	refusal := s.Agent.Post("/v1/presentations", tooMuch).Problem(http.StatusUnprocessableEntity, "budget_exceeded")
	if refusal.Receipt != "" || refusal.Attempt != nil {
		t.Errorf("a dry run's refusal has a receipt or an attempt: %+v", refusal)
	}
	equal(t, "history", eventTypes(s.Auditor.Get("/v1/accounts/"+st.Account+"/history")), []string{"account.put"})

	order.DryRun = false
	s.Agent.Post("/v1/presentations", order).Is(http.StatusCreated)
	order.DryRun = true
	resent := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusOK))
	equal(t, "token and receipt in the dry run of a resend", resent.Token+resent.Receipt, "")
}

func TestTheDryRunAudienceCountsOnlyInADryRun(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	addressedTo := func(audience string, dryRun bool) *st.Reply {
		agent := s.Cast.Agent.With(fixtures.AddressedTo(audience))
		return s.Agent.Post("/v1/presentations", api.Presentation{PaymentMandate: agent.Close(open, s.Cast.Merchant.Checkout(fixtures.EUR("10")).Payment), DryRun: dryRun})
	}
	addressedTo("dry-run:"+fixtures.Audience, true).Is(http.StatusOK)
	addressedTo("dry-run:"+fixtures.Audience, false).Problem(http.StatusUnprocessableEntity, "wrong_audience")
	addressedTo("dry-run:another", true).Problem(http.StatusUnprocessableEntity, "wrong_audience")
}

func TestReceiptsOfEveryReplicaVerifyAgainstThePublishedKeys(t *testing.T) {
	s := start(t)
	other := s.Replica()
	keys := st.Read[sdjwt.KeySet](s.Anonymous.Get("/.well-known/jwks.json"))
	equal(t, "receipt keys and log keys", len(keys.Keys), 4)
	verified := func(token string) *receipt.Mandate {
		t.Helper()
		claims, err := receipt.VerifyMandate(token, keys)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "issuer", claims.Issuer, verifier.DefaultAudience)
		return claims
	}

	open := s.Allow(60_00)
	held := other.Hold(open, 60_00)
	acceptance := verified(held.Receipt)
	equal(t, "reference", acceptance.References.SDHash, held.Attempt.Reference)
	equal(t, "refusal in an acceptance", acceptance.Refusal, nil)

	refusal := s.Agent.Post("/v1/presentations", s.Order(open, 1)).Problem(http.StatusUnprocessableEntity, "budget_exceeded")
	equal(t, "refusal", verified(refusal.Receipt).Refusal, &mandate.Refusal{Reason: mandate.BudgetExceeded, Detail: refusal.Detail})
	cancelled := st.Read[api.Attempt](s.Agent.Post(attemptPath(held)+"/cancel", nil))
	equal(t, "cancellation", verified(cancelled.Receipt).Refusal.Reason, "cancelled")

	s.Admin.Delete("/v1/parties/" + st.IssuerID).Is(http.StatusNoContent)
	unverified := s.Agent.Post("/v1/presentations", s.Order(open, 1)).Problem(http.StatusUnprocessableEntity, "untrusted_issuer")
	equal(t, "unverified chain", verified(unverified.Receipt).Refusal.Reason, mandate.UntrustedIssuer)
	equal(t, "its attempt", unverified.Attempt, nil)
}

func TestARefusalSaysWhatToDo(t *testing.T) {
	s := start(t)
	gateway := s.NewClient(api.KeySettings{Role: api.Agent, Client: "gateway", Account: api.AnyAccount})
	nobodys := s.Order(s.Allow(60_00), 1_00)
	nobodys.Account = "nobody"
	for _, c := range []struct {
		reply         *st.Reply
		reason, error string
		next          api.NextAction
	}{
		{s.Agent.Post("/v1/presentations", `{"payment_mandate":"junk\u0000"}`), "malformed", "invalid_credential", api.NewMandate},
		{s.Agent.Post("/v1/presentations", s.Order(s.Allow(1_00), 1_01)), "budget_exceeded", "invalid_mandate", api.AskUser},
		{gateway.Post("/v1/presentations", nobodys), "account_unknown", "invalid_mandate", api.Stop},
	} {
		problem := c.reply.Problem(http.StatusUnprocessableEntity, c.reason)
		equal(t, c.reason, problem.AP2Error, c.error)
		equal(t, c.reason, problem.NextAction, c.next)
		contains(t, c.reason, problem.Advice, "Nothing was paid")
	}
}
