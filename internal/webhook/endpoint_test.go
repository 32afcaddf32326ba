package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// signedBy follows the specification rather than the library that signs.
func (c call) signedBy(secret string) bool {
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", c.header.Get("webhook-id"), c.header.Get("webhook-timestamp"), c.body)
	return len(key) == 32 && c.header.Get("webhook-signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (r *receiver) notices(t *testing.T) (types []string, byType map[string]budget.NoticeData) {
	byType = map[string]budget.NoticeData{}
	for _, c := range r.got() {
		var body any
		must(t, json.Unmarshal(c.body, &body))
		must(t, r.s.OpenAPI().Components.Schemas["WebhookNotice"].Value.VisitJSON(body))
		equal(t, "signed", c.signedBy(r.Secret), true)
		n := c.notice(t)
		types, byType[n.Type] = append(types, n.Type), n.Data
	}
	slices.Sort(types)
	return types, byType
}

func TestAPurchaseIsAnnounced(t *testing.T) {
	s := start(t)
	all, some := receive(t, s, "all", http.StatusOK), receive(t, s, "some", http.StatusOK, "attempt.review", "exception.*")
	s.Admin.Put("/v1/parties/shop", api.Party{Party: s.Cast.Merchant.Party()}).Is(http.StatusOK)
	s.Admin.Put("/v1/accounts/"+st.Account+"/limits", api.Limits{ReviewNewPayees: true}).Is(http.StatusOK)
	open := s.Allow(60_00)
	order := s.Order(open, 10_00)
	a := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order)).Attempt
	s.Admin.Post("/v1/attempts/"+a.ID+"/review", api.Review{Approve: new(true)}).Is(http.StatusOK)
	held := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order))
	s.Redeem(held)
	for _, paymentID := range []string{"pay-1", "pay-1", "pay-2"} {
		s.Anonymous.Post("/v1/receipts", s.Paid(held, paymentID)).Is(http.StatusOK)
	}
	s.Processor.Post("/v1/refunds", api.RefundReport{PaymentID: "pay-1", RefundID: "re-1", Amount: fixtures.EUR("4.00")}).Is(http.StatusOK)
	exception := st.Read[api.Exceptions](s.Admin.Get("/v1/exceptions")).Exceptions[0]
	s.Admin.Post("/v1/exceptions/"+exception.ID+"/close", api.Closing{Note: "refunded"}).Is(http.StatusOK)
	s.Agent.Post("/v1/presentations", s.Order(open, 99_00)).Is(http.StatusUnprocessableEntity)
	awaitEmpty(t, s)

	types, _ := some.notices(t)
	equal(t, "filtered", types, []string{"attempt.review", "exception.closed", "exception.opened"})
	types, data := all.notices(t)
	equal(t, "all", types, []string{
		"attempt.pending", "attempt.refused", "attempt.review", "attempt.submitted", "attempt.succeeded", "exception.closed", "exception.opened", "refund.recorded",
	})
	want := budget.NoticeData{
		Account: st.Account, Seq: 6, AttemptID: a.ID, Reference: a.Reference, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount, PaymentID: "pay-1",
	}
	equal(t, "success", data["attempt.succeeded"], want)
	want.Seq, want.RefundID, want.Amount = 8, "re-1", fixtures.EUR("4.00")
	equal(t, "refund", data["refund.recorded"], want)
	equal(t, "exception", data["exception.closed"].ExceptionID+string(data["exception.closed"].Kind), exception.ID+"double_charge")
	equal(t, "reason", data["attempt.refused"].Reason, "budget_exceeded")
}

func TestTheSecretIsShownOnce(t *testing.T) {
	s := start(t)
	r := receive(t, s, "books", http.StatusBadGateway)
	settings := api.WebhookSettings{URL: r.URL, Types: []string{"attempt.*"}}
	shown := string(s.Admin.Put(r.path, settings).Is(http.StatusOK).Body) + string(s.Admin.Get(r.path).Body) + string(s.Admin.Get("/v1/webhooks").Body)
	s.Hold(s.Allow(60_00), 1_00)
	s.Eventually("it has failed", func() bool { return len(r.failures("").Failures) == 1 })
	settings.RotateSecret = true
	rotated := st.Read[api.Webhook](s.Admin.Put(r.path, settings)).Secret
	s.Admin.Post(r.path+"/retry", nil).Is(http.StatusOK)
	calls := r.await(2)
	equal(t, "signatures", []bool{calls[0].signedBy(r.Secret), calls[1].signedBy(r.Secret), calls[1].signedBy(rotated)}, []bool{true, false, true})

	s.Admin.Delete(r.path).Is(http.StatusNoContent)
	kept := string(s.Auditor.Get("/v1/history").Body) + s.Log.String()
	equal(t, "events", []int{strings.Count(kept, `"webhook.put"`), strings.Count(kept, `"webhook.deleted"`)}, []int{3, 1})
	equal(t, "secrets shown", []int{strings.Count(shown+kept, "whsec_"), strings.Count(kept, "in-the-url")}, []int{0, 0})
}

func TestADeletedEndpointLeavesNothing(t *testing.T) {
	s := start(t)
	old := receive(t, s, "books", http.StatusGone)
	s.Hold(s.Allow(60_00), 1_00)
	s.Eventually("it has failed", func() bool { return len(old.failures("").Failures) == 1 })
	s.Admin.Delete(old.path).Is(http.StatusNoContent)
	s.Admin.Get(old.path).Problem(http.StatusNotFound, "not_found")
	equal(t, "the writer's flag", rows(t, s, "service WHERE has_webhooks"), 0)
	s.Hold(s.Allow(60_00), 1_00)

	heir := receive(t, s, "books", http.StatusOK)
	equal(t, "inherited", st.Read[api.WebhookRetried](s.Admin.Post(heir.path+"/retry", nil)).Retried, 0)
	s.Eventually("all is swept up", func() bool { return rows(t, s, "outbox")+rows(t, s, "abandoned_queues") == 0 })
	equal(t, "calls", []int{len(old.got()), len(heir.got())}, []int{1, 0})
}

func TestBadEndpointsAreRefused(t *testing.T) {
	s := start(t)
	r := receive(t, s, "first", http.StatusOK)
	for cause, settings := range map[string]api.WebhookSettings{
		"url is required": {},
		"https":           {URL: strings.Replace(r.URL, "http", "ftp", 1)},
		"user":            {URL: strings.Replace(r.URL, "//", "//ann:pw@", 1)},
		`"attempt.paid"`:  {URL: r.URL, Types: []string{"attempt.paid"}},
		`"party.*"`:       {URL: r.URL, Types: []string{"party.*"}},
	} {
		if detail := s.Admin.Put("/v1/webhooks/bad", settings).Problem(http.StatusBadRequest, "bad_request").Detail; !strings.Contains(detail, cause) {
			t.Errorf("%q lacks %q", detail, cause)
		}
	}
	for i := range 15 {
		s.Admin.Put(fmt.Sprint("/v1/webhooks/more-", i), api.WebhookSettings{URL: r.URL}).Is(http.StatusOK)
	}
	s.Admin.Put("/v1/webhooks/last", api.WebhookSettings{URL: r.URL}).Problem(http.StatusConflict, "too_many_webhooks")
	s.Admin.Put(r.path, api.WebhookSettings{URL: r.URL}).Is(http.StatusOK)
	next := st.Read[api.Webhooks](s.Admin.Get("/v1/webhooks?limit=10")).Next
	equal(t, "second page", len(st.Read[api.Webhooks](s.Admin.Get("/v1/webhooks?cursor="+*next)).Webhooks), 6)
}
