package httpapi_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestLimitsFreezeAndReview(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	account, open := "/v1/accounts/"+st.Account, s.Allow(60_00)
	limits := api.Limits{PerDay: map[string]int64{"EUR": 10_00}, Attempts: &api.Velocity{Count: 9, WindowSeconds: 60}, ReviewNewPayees: true}
	s.Admin.Put(account+"/freeze", api.Freeze{Frozen: new(true)}).Is(http.StatusOK)
	s.Admin.Put(account+"/limits", limits).Is(http.StatusOK)
	order := s.Order(open, 10_00)
	s.Agent.Post("/v1/presentations", order).Problem(http.StatusServiceUnavailable, "paused")
	s.Admin.Put(account+"/freeze", api.Freeze{Frozen: new(false)}).Is(http.StatusOK)

	waiting := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusAccepted))
	s.Agent.Post("/v1/presentations", order).Is(http.StatusAccepted)
	if problem := s.Agent.Post("/v1/presentations", s.Order(open, 1)).Problem(http.StatusUnprocessableEntity, "limit_exceeded"); problem.RetryAt.IsZero() {
		t.Error("a rolling limit gave no retry_at")
	}
	s.Admin.Post("/v1/attempts/"+waiting.Attempt.ID+"/review", api.Review{Approve: new(true)}).Is(http.StatusOK)
	if grant := s.Redeem(st.Read[api.Decision](s.Agent.Post("/v1/presentations", order).Is(http.StatusOK))); *grant.Credential != st.Credential {
		t.Error("setting limits changed the credential")
	}

	for _, bad := range []string{`{"per_day": {"eur": 1}}`, `{"per_payment": {"EUR": -1}}`, `{"per_day": {"EUR": 1.5}}`, `{"attempts": {"count": 3}}`} {
		s.Admin.Put(account+"/limits", bad).Problem(http.StatusBadRequest, "bad_request")
	}
	s.Admin.Put("/v1/accounts/nobody/limits", limits).Problem(http.StatusNotFound, "not_found")
}

func TestRefundFindsItsPayment(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	refund := api.RefundReport{PaymentID: "pay-1", RefundID: "re-1", Amount: fixtures.EUR("4.00")}
	s.Processor.Post("/v1/refunds", refund).Problem(http.StatusNotFound, "not_found")
	var held api.Decision
	for range 2 {
		held = s.Hold(s.Allow(60_00), 10_00)
		s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")).Is(http.StatusOK)
	}
	s.Processor.Post("/v1/refunds", refund).Problem(http.StatusConflict, "payment_ambiguous")
	refund.AttemptID = held.Attempt.ID
	s.NewClient(api.KeySettings{Role: api.Processor, Client: "rival"}).Post("/v1/refunds", refund).Problem(http.StatusNotFound, "not_found")
	if refunds := st.Read[api.Attempt](s.Processor.Post("/v1/refunds", refund)).Refunds; len(refunds) != 1 || refunds[0].Amount != refund.Amount {
		t.Errorf("the refunds are %+v", refunds)
	}
}

func TestChallengeAsksTheUser(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	for code, want := range map[string]api.NextAction{
		"authentication_required": api.AskUser, "3DS_CHALLENGE": api.AskUser, "requires_action": api.AskUser, "1A": api.AskUser,
		"insufficient_funds": api.NewMandate, "suspected_scam": api.NewMandate,
	} {
		held := s.Hold(s.Allow(60_00), 10_00)
		s.Anonymous.Post("/v1/receipts", api.Receipt{
			PaymentReceipt: s.Cast.Processor.With(fixtures.Set("decline_code", code)).Declined(held.Attempt.Reference),
		}).Is(http.StatusOK)
		if got := st.Read[api.Attempt](s.Agent.Get("/v1/attempts/" + held.Attempt.ID)); got.NextAction != want || got.DeclineCode != code {
			t.Errorf("%s: next_action %s, decline_code %q", code, got.NextAction, got.DeclineCode)
		}
	}
}

func TestProcessorRefundsWhatAnAdminResolved(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	lax := s.Cast.Processor.Party()
	lax.Redeems = false
	s.Admin.Put("/v1/parties/"+st.ProcessorID, api.Party{Party: lax}).Is(http.StatusOK)
	held := s.Hold(s.Allow(60_00), 10_00)
	s.Advance(time.Hour)
	s.Admin.Post("/v1/attempts/"+held.Attempt.ID+"/resolve", api.Resolution{Outcome: "succeeded", PaymentID: "pay-1", Note: "Seen"}).Is(http.StatusOK)
	s.Processor.Post("/v1/refunds", api.RefundReport{PaymentID: "pay-1", RefundID: "re-1", Amount: fixtures.EUR("4.00")}).Is(http.StatusOK)
}
