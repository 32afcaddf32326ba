package httpapi_test

import (
	"net/http"
	"testing"
	"time"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestAPurchaseFromMandateToReceipt(t *testing.T) {
	s := start(t)
	order := s.Order(s.Allow(60_00), 38_20)

	held := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusCreated))
	equal(t, "next action", held.Attempt.NextAction, api.UseToken)
	equal(t, "token's expiry", held.TokenExpiresAt, s.Clock.Now().Add(verifier.DefaultTokenTTL))
	equal(t, "budget while held", budgetOf(s, held), api.Budget{Currency: "EUR", Max: 60_00, Reserved: 38_20, Remaining: 21_80})
	equal(t, "purchase while held", st.Read[api.Purchase](s.Agent.Get(purchasePath(held))).Outcome, "pending")

	grant := s.Redeem(held)
	equal(t, "state", grant.Attempt.State, "submitted")
	equal(t, "credential", grant.Credential, new(st.Credential))
	equal(t, "mandate", grant.PaymentMandate, order.PaymentMandate)
	equal(t, "second redemption", s.Redeem(held), grant)

	paid := s.Paid(held, "pay-1")
	for _, outcome := range []string{"applied", "duplicate"} {
		result := st.Read[api.ReceiptResult](s.Anonymous.Post("/v1/receipts", paid))
		equal(t, "receipt", result, api.ReceiptResult{Outcome: outcome, AttemptID: held.Attempt.ID, State: "succeeded"})
	}
	equal(t, "budget when paid", budgetOf(s, held), api.Budget{Currency: "EUR", Max: 60_00, Settled: 38_20, Remaining: 21_80})
	purchase := st.Read[api.Purchase](s.Agent.Get(purchasePath(held)))
	equal(t, "purchase when paid", purchase.Outcome, "paid")
	equal(t, "stored receipt", purchase.Attempts[0].Receipt, paid.PaymentReceipt)
	s.Processor.Post("/v1/redemptions", st.RedemptionOf(held)).Problem(http.StatusConflict, "token_spent")

	for _, path := range []string{attemptPath(held), mandatePath(held)} {
		equal(t, path, eventTypes(s.Auditor.Get(path+"/history")), []string{"attempt.pending", "attempt.submitted", "attempt.succeeded"})
	}
	for _, form := range []string{held.Attempt.References.SDHash, held.Attempt.References.JWT, held.Attempt.References.Presentation} {
		equal(t, "attempt by reference", st.Read[api.Attempt](s.Processor.Get("/v1/attempts/"+form)).PaymentID, "pay-1")
	}
}

func TestARefusedRedemptionLeavesTheToken(t *testing.T) {
	s := start(t)
	held := s.Hold(s.Allow(60_00), 10_00)
	more, forged := st.RedemptionOf(held), st.RedemptionOf(held)
	more.Amount.Minor++
	forged.Token += "A"
	stranger := s.NewClient(api.KeySettings{Role: api.Processor, Client: "stranger"})

	s.Processor.Post("/v1/redemptions", more).Problem(http.StatusUnprocessableEntity, "scope_mismatch")
	s.Processor.Post("/v1/redemptions", forged).Problem(http.StatusUnprocessableEntity, "token_unknown")
	stranger.Post("/v1/redemptions", st.RedemptionOf(held)).Problem(http.StatusUnprocessableEntity, "wrong_processor")
	equal(t, "state", s.Redeem(held).Attempt.State, "submitted")
}

func TestEachReleaseGivesTheBudgetBack(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	for _, c := range []struct {
		state   string
		release func(api.Decision)
	}{
		{"failed", func(d api.Decision) { s.Anonymous.Post("/v1/receipts", s.Declined(d)).Is(http.StatusOK) }},
		{"cancelled", func(d api.Decision) { s.Agent.Post(attemptPath(d)+"/cancel", nil).Is(http.StatusOK) }},
		{"expired", func(api.Decision) { s.Advance(verifier.DefaultTokenTTL) }},
		{"cancelled", func(d api.Decision) { s.Agent.Post(mandatePath(d)+"/revoke", api.Note{Note: "lost"}).Is(http.StatusOK) }},
	} {
		held := s.Hold(open, 60_00)
		c.release(held)
		equal(t, "state", stateOf(s, held), c.state)
		equal(t, "budget left when "+c.state, budgetOf(s, held).Remaining, 60_00)
	}
	s.Agent.Post("/v1/presentations", s.Order(open, 1_00)).Problem(http.StatusUnprocessableEntity, "mandate_revoked")
}

func TestSilenceHoldsTheMoneyUntilItIsResolved(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	held := s.Hold(open, 10_00)
	s.Redeem(held)
	s.Clock.Advance(verifier.DefaultReceiptTimeout + time.Second)
	s.Eventually("the service applies the deadline by itself", func() bool { return stateOf(s, held) == "unknown" })

	s.Agent.Post(attemptPath(held)+"/cancel", nil).Problem(http.StatusConflict, "wrong_state")
	retry := s.Agent.Post("/v1/presentations", s.Order(open, 10_00)).Problem(http.StatusConflict, "outcome_unknown")
	equal(t, "receipt of a nervous retry", retry.Receipt, "")

	resolution := api.Resolution{Outcome: "succeeded", Note: "on the statement", PaymentID: "pay-1"}
	s.Processor.Post(attemptPath(held)+"/resolve", resolution).Is(http.StatusOK)
	s.Admin.Post(attemptPath(held)+"/resolve", resolution).Is(http.StatusOK)
	s.Admin.Post(attemptPath(held)+"/resolve", api.Resolution{Outcome: "failed", Note: "no"}).Problem(http.StatusConflict, "wrong_state")
	equal(t, "settled", budgetOf(s, held).Settled, 10_00)
}

func TestAConflictingReceiptOpensAnException(t *testing.T) {
	s := start(t)
	held := s.Hold(s.Allow(60_00), 10_00)
	s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")).Is(http.StatusOK)
	equal(t, "outcome", st.Read[api.ReceiptResult](s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-2"))).Outcome, "conflict")

	open := st.Read[api.Exceptions](s.Auditor.Get("/v1/exceptions?open=true&kind=double_charge&attempt_id=" + held.Attempt.ID)).Exceptions
	if len(open) != 1 {
		t.Fatalf("open exceptions: %v", open)
	}
	closePath, closing := "/v1/exceptions/"+open[0].ID+"/close", api.Closing{Note: "refunded"}
	s.NewClient(api.KeySettings{Role: api.Admin, Client: "branch", Account: "other"}).Post(closePath, closing).Problem(http.StatusNotFound, "not_found")
	closed := st.Read[api.Exception](s.Admin.Post(closePath, closing))
	equal(t, "open", closed.Open, false)
	equal(t, "closed ones", st.Read[api.Exceptions](s.Auditor.Get("/v1/exceptions?open=false")).Exceptions, []api.Exception{closed})
	equal(t, "open ones", st.Read[api.Exceptions](s.Auditor.Get("/v1/exceptions?open=true")).Exceptions, []api.Exception{})
}

func TestAttemptsAreFilteredAndPaged(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	first := s.Hold(open, 1_00)
	s.Advance(time.Minute)
	second, third := s.Hold(open, 2_00), s.Hold(s.Allow(5_00), 3_00)
	s.Anonymous.Post("/v1/receipts", s.Paid(second, "pay-2")).Is(http.StatusOK)
	a, b, c, now := first.Attempt.ID, second.Attempt.ID, third.Attempt.ID, s.Clock.Now().Format(time.RFC3339)

	for query, want := range map[string][]string{
		"account=&payee_id=": {c, b, a}, "account=other": nil, "payee_id=" + first.Attempt.Payee.ID: {c, b, a},
		"state=pending": {c, a}, "payment_id=pay-2": {b}, "from=" + now: {c, b}, "to=" + now: {a},
		"mandate_id=" + first.Attempt.MandateIDs[0]: {b, a}, "transaction_id=" + third.Attempt.TransactionID: {c},
		"from=0000-01-01T00:00:00%2B23:59&to=9999-12-31T23:59:59-23:59": {c, b, a},
	} {
		equal(t, query, attemptIDs(s.Auditor.Get("/v1/attempts?"+query)), want)
	}
	equal(t, "pages", pagedIDs(s.Agent, "/v1/attempts", "attempts"), []string{c, b, a})
	equal(t, "mandates", len(pagedIDs(s.Agent, "/v1/mandates", "mandates")), 2)
}
