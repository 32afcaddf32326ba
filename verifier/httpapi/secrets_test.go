package httpapi_test

import (
	"net/http"
	"strings"
	"testing"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestACredentialIsKeptReplacedAndRemoved(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	for _, step := range []struct {
		name string
		put  api.Credential
		want *string
	}{
		{"left out", nil, new(st.Credential)},
		{"replaced", api.Credential{"*": "pm_second"}, new("pm_second")},
		{"by processor", api.Credential{st.ProcessorID: "pm_ours", "other": "pm_theirs", "*": "pm_any"}, new("pm_ours")},
		{"left out again", nil, new("pm_ours")},
		{"another processor's only", api.Credential{"other": "pm_theirs"}, nil},
		{"restored", api.Credential{"*": "pm_third"}, new("pm_third")},
		{"null", api.Credential{}, nil},
		{"left out after null", nil, nil},
	} {
		account := s.Settings()
		account.Instruments[0].Credential = step.put
		s.Admin.Put("/v1/accounts/"+st.Account, account).Is(http.StatusOK)
		equal(t, step.name, s.Redeem(s.Hold(open, 1_00)).Credential, step.want)
	}
}

func TestSecretsStayOutOfRepliesAndTheLog(t *testing.T) {
	s := start(t)
	order, account := s.Order(s.Allow(60_00), 10_00), "/v1/accounts/"+st.Account
	held := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order))
	s.Redeem(held)
	_, tokenSecret, _ := strings.Cut(held.Token, ".")
	secrets := []string{st.Credential, tokenSecret, s.Admin.Key, s.Agent.Key, s.Processor.Key, s.Auditor.Key}

	for _, reply := range []*st.Reply{
		s.Admin.Put(account, s.Settings()),
		s.Admin.Put(account, `{"signers":[],"instruments":[{"id":"a","type":"card","credential":["`+st.Credential+`"]}]}`),
		s.Admin.Put(account, `{"signers":[],"instruments":[{"id":"a","type":"card","credential":"`+st.Credential+`\u0000"}]}`),
		s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")),
		s.Processor.Post("/v1/redemptions", st.RedemptionOf(held)),
		s.WithKey(s.Agent.Key + "x").Get("/v1/attempts"),
	} {
		lacks(t, reply.String(), string(reply.Body), secrets...)
	}
	for _, path := range []string{
		"/v1/accounts", account, account + "/instruments", account + "/history", "/v1/history", "/v1/keys", "/v1/keys/" + s.Agent.KeyID,
		"/v1/attempts", attemptPath(held), attemptPath(held) + "/history", mandatePath(held) + "/history", purchasePath(held),
	} {
		lacks(t, path, string(s.Admin.Get(path).Is(http.StatusOK).Body), secrets...)
	}

	s.Agent.Get("/v1/attempts/" + held.Token).Is(http.StatusNotFound)
	s.Agent.Get("/v1/attempts?key=" + s.Agent.Key).Is(http.StatusBadRequest)
	last := s.Agent.Get("/" + held.Token).Is(http.StatusNotFound)
	s.Stop() // a request is logged after its reply
	contains(t, "the log", s.Log.String(), `"request_id":"`+last.Header.Get("X-Request-Id")+`"`)
	lacks(t, "the log", s.Log.String(), append(secrets, order.PaymentMandate)...)
}

func TestCardNumbersAreRefused(t *testing.T) {
	s := start(t)
	put := func(i api.Instrument) *st.Reply {
		i.Type = "card"
		return s.Admin.Put("/v1/accounts/new", api.Account{Instruments: []api.Instrument{i}})
	}
	for _, card := range []api.Instrument{
		{ID: "4242424242424242"},
		{ID: "a", Label: "Visa 4242-4242-4242-4242"},
		{ID: "a", Label: "4242 4242 4242 4242 12/29"},
		{ID: "a", Credential: api.Credential{"*": "4242 4242 4242 4242"}},
		{ID: "a", Credential: api.Credential{"*": "4242424242424242 123"}},
		{ID: "a", Credential: api.Credential{"one": "pm_fine", "two": "3782 822463 10005"}},
	} {
		detail := put(card).Problem(http.StatusBadRequest, "bad_request").Detail
		contains(t, "detail", detail, "card number")
		lacks(t, "detail", detail, "4242", "3782")
	}
	s.Admin.Get("/v1/accounts/new").Is(http.StatusNotFound)
	put(api.Instrument{ID: "card-4242424242424242-a", Label: "Visa 4242", Credential: api.Credential{"*": "4242424242424241"}}).Is(http.StatusOK)
}
