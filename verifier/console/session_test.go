package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestSignIn(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	u := &user{t: t, service: s}
	contains(t, u.get("/attempts?state=review", http.StatusSeeOther).header.Get("Location"), "/console/sign-in?next=%2Fconsole%2Fattempts%3Fstate%3Dreview")
	u.post("/sign-in", url.Values{"key": {"mandated_unknown"}}, http.StatusUnauthorized)
	u.post("/sign-in", url.Values{"key": {s.Agent.Key}}, http.StatusForbidden)
	u.post("/sign-in", url.Values{"key": {s.Processor.Key}}, http.StatusForbidden)
	u.post("/sign-in", url.Values{"key": {strings.Repeat("k", 20_000)}}, http.StatusBadRequest)

	for next, want := range map[string]string{
		"/console/attempts?state=review": "/console/attempts?state=review", "https://evil.example/console/a": "/console/a",
		"//evil.example": "/console", "/console/../v1/keys": "/console", `/\evil.example`: "/console", "": "/console",
	} {
		if got := u.post("/sign-in", url.Values{"key": {s.Auditor.Key}, "next": {next}}, http.StatusSeeOther).header.Get("Location"); got != want {
			t.Errorf("next=%s leads to %s, want %s", next, got, want)
		}
	}
	if c := u.cookie; !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure || c.Path != "/console" {
		t.Errorf("over HTTP, the cookie is %v", c)
	}
	u.header = http.Header{"X-Forwarded-Proto": {"https"}}
	if u.post("/sign-in", url.Values{"key": {s.Auditor.Key}}, http.StatusSeeOther); u.cookie.Secure {
		t.Errorf("on a stranger's word, the cookie is %v", u.cookie)
	}
	u.header = http.Header{"Origin": {strings.Replace(s.URL, "http:", "https:", 1)}}
	if u.post("/sign-in", url.Values{"key": {s.Auditor.Key}}, http.StatusSeeOther); !u.cookie.Secure {
		t.Errorf("behind TLS, the cookie is %v", u.cookie)
	}
	if log := s.Log.String(); strings.Contains(log, u.cookie.Value) || strings.Contains(log, s.Auditor.Key) {
		t.Error("the log has a secret")
	}
	contains(t, s.Log.String(), `"route":"/console/sign-in"`)
}

func TestASessionWorksOnEveryReplicaUntilItEnds(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	other := s.Replica()
	for name, end := range map[string]func(*user, *st.Client){
		"signing out":      func(u *user, _ *st.Client) { u.post("/sign-out", u.form(), http.StatusSeeOther) },
		"deleting its key": func(_ *user, key *st.Client) { s.Admin.Delete("/v1/keys/" + key.KeyID).Is(http.StatusNoContent) },
		"its key's expiry": func(*user, *st.Client) { s.Clock.Advance(time.Hour) },
	} {
		t.Log(name)
		key := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "audit", ExpiresAt: new(s.Clock.Now().Add(time.Hour))})
		u := signIn(t, other, key.Key)
		u.service = s
		u.get("", http.StatusOK)
		end(u, key)
		u.get("", http.StatusSeeOther)
	}
	u := signIn(t, s, s.Admin.Key)
	s.Clock.Advance(verifier.SessionTTL - time.Second)
	u.get("", http.StatusOK)
	s.Clock.Advance(time.Second)
	u.get("", http.StatusSeeOther)
}

func TestTheOperatorsSessionEndsWithTheAdminKey(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	start := func(key string) *verifier.Service {
		service := must(verifier.Start(t.Context(), s.Database.Pool, verifier.Config{AdminKey: key, SigningKey: fixtures.NewKey(sdjwt.ES256), Now: s.Clock.Now}))
		t.Cleanup(service.Close)
		return service
	}
	key := verifier.NewAPIKey()
	session := must(start(key).SignIn(t.Context(), key))
	if caller, err := start(key).Session(t.Context(), session); err != nil || caller.Role != api.Admin {
		t.Errorf("with the same key: %+v, %v", caller, err)
	}
	if caller, err := start(verifier.NewAPIKey()).Session(t.Context(), session); err == nil {
		t.Errorf("with another key: %+v", caller)
	}
}

func TestActionsNeedAnAdminsOwnFormAndANote(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	admin, auditor := signIn(t, s.Service, s.Admin.Key), signIn(t, s.Service, s.Auditor.Key)
	fields := []string{"approve", "true", "outcome", "failed", "paused", "true", "note", "because"}
	good, auditors := admin.form(fields...), auditor.form(fields...)
	before := s.Auditor.Get("/v1/overview").Body
	for _, name := range []string{"review", "resolve", "revoke", "close", "pause"} {
		path := s.pages()[name]
		auditor.get(path, http.StatusForbidden)
		auditor.post(path, auditors, http.StatusForbidden)
		admin.post(path, auditors, http.StatusForbidden)
		admin.post(path, admin.form(append(fields, "token", "")...), http.StatusForbidden)
		admin.post(path, admin.form(append(fields, "note", " ")...), http.StatusBadRequest)
		admin.post(path, admin.form(append(fields, "note", "a\x00b")...), http.StatusBadRequest)
		elsewhere := *admin
		elsewhere.header = http.Header{"Sec-Fetch-Site": {"cross-site"}}
		elsewhere.post(path, good, http.StatusForbidden)
	}
	contains(t, string(s.Auditor.Get("/v1/overview").Body), string(before))
	contains(t, admin.get(s.pages()["mandate"], http.StatusOK).body, "Active")
}

func TestAConfinedKeySeesOnlyItsAccount(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Enrol("bob")
	u := signIn(t, s.Service, s.NewClient(api.KeySettings{Role: api.Admin, Client: "branch", Account: "bob"}).Key)
	for _, path := range []string{"", "/attempts", "/attempts.csv", "/mandates", "/exceptions", "/search?q=pay_1", "/account?id=bob"} {
		if body := u.get(path, http.StatusOK).body; strings.Contains(body, st.Account) || strings.Contains(body, "WWW") {
			t.Errorf("%s shows another account:\n%s", path, body)
		}
	}
	contains(t, u.get("/accounts", http.StatusSeeOther).header.Get("Location"), "/console/account?id=bob")
	form, pages := u.form("approve", "true", "outcome", "failed", "paused", "true", "note", "because"), s.pages()
	for _, name := range []string{"review", "resolve", "revoke", "close"} {
		u.get(pages[name], http.StatusNotFound)
		u.post(pages[name], form, http.StatusNotFound)
	}
	for _, path := range []string{pages["attempt"], pages["attempt"] + "/evidence", pages["mandate"]} {
		u.get(path, http.StatusNotFound)
	}
	for _, path := range []string{pages["account"], pages["mandates"], "/pause", "/attempts?account=alice", "/attempts.csv?account=alice"} {
		u.get(path, http.StatusForbidden)
	}
	u.post("/pause", form, http.StatusForbidden)
}
