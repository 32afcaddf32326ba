package httpapi_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// pagedIDs follows a list's cursors, one element at a time.
func pagedIDs(client *st.Client, path, member string) []string {
	var ids []string
	for cursor := ""; ; {
		page := st.Read[map[string]jsontext.Value](client.Get(path + "?limit=1&cursor=" + cursor))
		var elements [1]struct {
			ID string `json:"id"`
		}
		if err := json.Unmarshal(page[member], &elements); err != nil {
			return append(ids, err.Error())
		}
		ids = append(ids, elements[0].ID)
		if page["next"].Kind() == 'n' {
			return ids
		}
		cursor = strings.Trim(string(page["next"]), `"`)
	}
}

// changesTo returns the types of the service's events about one party or key.
func changesTo(s *st.Service, subject string) []string {
	events := st.Read[api.Events](s.Auditor.Get("/v1/history")).Events
	events = slices.DeleteFunc(events, func(e api.Event) bool { return e.Subject != subject })
	return each(events, func(e api.Event) string { return e.Type + " by " + e.Actor })
}

func TestPartiesArePutReadListedAndDeleted(t *testing.T) {
	s := start(t)
	party, path := s.Cast.Parties()[st.IssuerID], "/v1/parties/~bank"
	s.Admin.Put(path, party).Is(http.StatusOK)
	party.Iss = "https://bank.example"
	put := s.Admin.Put(path, party).Is(http.StatusOK)
	equal(t, "what was read", string(s.Auditor.Get(path).Body), string(put.Body))
	equal(t, "iss", st.Read[api.Party](s.Admin.Put(path, string(put.Body))).Iss, party.Iss)
	equal(t, "pages", pagedIDs(s.Auditor, "/v1/parties", "parties"), append(slices.Sorted(maps.Keys(s.Cast.Parties())), "~bank"))

	s.Admin.Delete(path).Is(http.StatusNoContent)
	s.Admin.Get(path).Problem(http.StatusNotFound, "not_found")
	s.Admin.Delete(path).Problem(http.StatusNotFound, "not_found")
	equal(t, "events", changesTo(s, "~bank"), append(slices.Repeat([]string{"party.put by admin:operator"}, 3), "party.deleted by admin:operator"))
}

func TestAccountsArePutReadListedAndDeleted(t *testing.T) {
	s := start(t)
	path := "/v1/accounts/" + st.Account
	account := st.Read[api.Account](s.Auditor.Get(path))
	account.Instruments[0].Label = "Visa ending 4242"
	equal(t, "what was put", st.Read[api.Account](s.Admin.Put(path, account)), account)
	equal(t, "instruments", st.Read[api.Instruments](s.Agent.Get(path+"/instruments")).Instruments, account.Instruments)
	s.Admin.Put("/v1/accounts/~empty", `{"signers":[],"instruments":[]}`).Is(http.StatusOK)
	equal(t, "pages", pagedIDs(s.Auditor, "/v1/accounts", "accounts"), []string{st.Account, "~empty"})

	s.Admin.Delete(path).Is(http.StatusNoContent)
	s.Admin.Get(path).Problem(http.StatusNotFound, "not_found")
	s.Admin.Delete(path).Problem(http.StatusNotFound, "not_found")
	equal(t, "pages after the deletion", pagedIDs(s.Auditor, "/v1/accounts", "accounts"), []string{"~empty"})
	first := s.Auditor.Get(path + "/history?limit=2")
	equal(t, "first page of events", eventTypes(first), []string{"account.put", "account.put"})
	equal(t, "second page", eventTypes(s.Auditor.Get(path+"/history?cursor="+*st.Read[api.Events](first).Next)), []string{"account.deleted"})
	s.Auditor.Get("/v1/accounts/never/history").Problem(http.StatusNotFound, "not_found")
}

func TestAnExpiryInTheYear1IsNotTakenForNone(t *testing.T) {
	s := start(t)
	for _, expiry := range []string{"0001-01-01T00:00:00Z", "0001-01-01T01:00:00+01:00", "0001-01-01T00:00:00.0000001Z"} {
		reply := s.Admin.Post("/v1/keys", `{"role":"auditor","client":"books","expires_at":"`+expiry+`"}`)
		contains(t, expiry, reply.Problem(http.StatusBadRequest, "bad_request").Detail, "before 1970")
	}
	expired := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "books", ExpiresAt: new(time.Unix(0, 0))})
	expired.Get("/v1/attempts").Problem(http.StatusUnauthorized, "unauthorized")
}

func TestKeysAreMadeReadListedAndDeleted(t *testing.T) {
	s := start(t)
	expiry := time.Date(2030, 1, 1, 0, 0, 0, 123456789, time.FixedZone("", 3600))
	key := st.Read[api.Key](s.Admin.Post("/v1/keys", api.KeySettings{Role: api.Auditor, Client: "books", ExpiresAt: &expiry}))
	holder, path := s.WithKey(key.Secret), "/v1/keys/"+key.ID
	holder.Get("/v1/attempts").Is(http.StatusOK)
	key.Secret = ""
	equal(t, "what was read", st.Read[api.Key](s.Admin.Get(path)), key)
	all := []string{key.ID, s.Agent.KeyID, s.Processor.KeyID, s.Auditor.KeyID}
	equal(t, "pages", pagedIDs(s.Admin, "/v1/keys", "keys"), slices.Sorted(slices.Values(all)))

	s.Admin.Delete(path).Is(http.StatusNoContent)
	holder.Get("/v1/attempts").Problem(http.StatusUnauthorized, "unauthorized")
	s.Admin.Delete(path).Problem(http.StatusNotFound, "not_found")
	equal(t, "events", changesTo(s, key.ID), []string{"key.created by admin:operator", "key.deleted by admin:operator"})
}

func TestAnyTextCanBeAnID(t *testing.T) {
	s := start(t)
	for _, id := range []string{
		"a/b", "a/history", "/", "100%", "a%2Fb", "%25", "Zoë 日本 🙂", "a+b c", "a?b#c;d", "did:web:a.example", `'"\{},`, strings.Repeat("x", 512),
	} {
		path := st.Path("/v1/accounts", id)
		s.Enrol(id)
		equal(t, "account", st.Read[api.Account](s.Auditor.Get(path)).ID, id)
		equal(t, "history", st.Read[api.Events](s.Auditor.Get(path + "/history")).Events[0].Account, id)
		held := st.Read[api.Decision](s.NewClient(api.KeySettings{Role: api.Agent, Client: id, Account: id}).Post("/v1/presentations", s.Order(s.Allow(1_00), 1_00)))
		equal(t, "purchase", st.Read[api.Purchase](s.Auditor.Get(purchasePath(held))).Attempts[0].Client, id)
		s.Admin.Delete(path).Is(http.StatusNoContent)
	}
}

func TestPauseStopsOnlyWhatIsNew(t *testing.T) {
	s := start(t)
	other, open := s.Replica(), s.Allow(60_00)
	order, fresh := s.Order(open, 1_00), s.Order(open, 2_00)
	pending, submitted := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order)), s.Hold(open, 3_00)
	s.Redeem(submitted)

	other.Admin.Put("/v1/pause", `{"paused":true}`).Is(http.StatusOK)
	equal(t, "paused", st.Read[api.Pause](s.Auditor.Get("/v1/pause")).Paused, new(true))
	tryAgain(t, s.Agent.Post("/v1/presentations", fresh), "paused")
	tryAgain(t, s.Processor.Post("/v1/redemptions", st.RedemptionOf(pending)), "paused")
	s.Agent.Post("/v1/presentations", order).Is(http.StatusOK)
	s.Redeem(submitted)
	s.Anonymous.Post("/v1/receipts", s.Paid(submitted, "pay-1")).Is(http.StatusOK)

	other.Admin.Put("/v1/pause", `{"paused":false}`).Is(http.StatusOK)
	s.Agent.Post("/v1/presentations", fresh).Is(http.StatusCreated)
}
