package console_test

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var hostile = `"><img src=x onerror=alert(1)><script>alert(2)</script>{{.Token}}/../` + strings.Repeat("W", 90)

// A scene has something for every page to show, and for every action to act on.
type scene struct {
	*st.Service
	mandate, exception      string
	paid, unknown, inReview *api.Attempt
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{Service: st.Start(t)}
	open := s.Allow(1200_00)
	paid, lost := s.Hold(open, 1038_20), s.Hold(open, 19_90)
	s.Redeem(paid)
	s.Redeem(lost)
	s.Anonymous.Post("/v1/receipts", s.Paid(paid, "pay_1")).Is(http.StatusOK)
	s.Advance(verifier.DefaultReceiptTimeout + time.Second)
	s.Advance(verifier.DefaultMaxUnknownAge + time.Second)
	s.Agent.Post("/v1/presentations", s.Order(open, 500_00)).Is(http.StatusUnprocessableEntity)
	s.paid, s.unknown, s.mandate = paid.Attempt, lost.Attempt, paid.Attempt.MandateIDs[0]
	s.exception = st.Read[api.Exceptions](s.Auditor.Get("/v1/exceptions")).Exceptions[0].ID

	s.Enrol(hostile)
	s.Admin.Put(st.Path("/v1/accounts", hostile, "limits"), api.Limits{ReviewNewPayees: true}).Is(http.StatusOK)
	agent, payee := s.NewClient(api.KeySettings{Role: api.Agent, Client: hostile, Account: hostile}), fixtures.Grocer
	payee.Name = hostile
	bill := s.Cast.Merchant.Bill(fixtures.EUR("5.00"))
	bill.Payee = payee
	chain := s.Cast.Agent.Close(s.Allow(50_00), bill)
	s.inReview = st.Read[api.Decision](agent.Post("/v1/presentations", api.Presentation{PaymentMandate: chain}).Is(http.StatusAccepted)).Attempt
	return s
}

// pages lists an admin's pages, by name.
func (s *scene) pages() map[string]string {
	return map[string]string{
		"overview": "", "attempts": "/attempts", "no attempts": "/attempts?state=cancelled", "accounts": "/accounts",
		"mandates": "/mandates?account=" + st.Account, "choice of account": "/mandates", "exceptions": "/exceptions",
		"attempt": "/attempts/" + s.paid.ID, "mandate": "/mandates/" + s.mandate, "account": "/account?id=" + st.Account,
		"hostile attempt": "/attempts/" + s.inReview.ID, "hostile account": "/account?id=" + url.QueryEscape(hostile),
		"search": "/search?q=" + s.unknown.ID, "hostile search": "/search?q=x" + url.QueryEscape(hostile),
		"review": "/attempts/" + s.inReview.ID + "/review", "resolve": "/attempts/" + s.unknown.ID + "/resolve",
		"revoke": "/mandates/" + s.mandate + "/revoke", "close": "/exceptions/" + s.exception + "/close", "pause": "/pause",
	}
}

// A user speaks HTTP to the console, and follows no redirect.
type user struct {
	t       *testing.T
	service *st.Service
	cookie  *http.Cookie
	header  http.Header
}

type page struct {
	status int
	header http.Header
	body   string
}

func signIn(t *testing.T, s *st.Service, key string) *user {
	t.Helper()
	u := &user{t: t, service: s}
	u.post("/sign-in", url.Values{"key": {key}}, http.StatusSeeOther)
	return u
}

func (u *user) get(path string, status int) page {
	u.t.Helper()
	return u.do(http.MethodGet, path, nil, status)
}

func (u *user) post(path string, form url.Values, status int) page {
	u.t.Helper()
	return u.do(http.MethodPost, path, form, status)
}

func (u *user) do(method, path string, form url.Values, status int) page {
	u.t.Helper()
	request := must(http.NewRequestWithContext(u.t.Context(), method, u.service.URL+"/console"+path, strings.NewReader(form.Encode())))
	if u.header != nil {
		request.Header = u.header.Clone()
	}
	if u.cookie != nil {
		request.AddCookie(u.cookie)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	p := page{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
	if p.status != status {
		u.t.Fatalf("%s %s: status %d, want %d\n%s\n%s", method, path, p.status, status, p.body, u.service.Log)
	}
	if cookies := response.Cookies(); len(cookies) > 0 && cookies[0].Value != "" {
		u.cookie = cookies[0]
	}
	return p
}

var tokenField = regexp.MustCompile(`name="token" value="(\w+)"`)

// form has the session's token, and pairs of a name and a value.
func (u *user) form(pairs ...string) url.Values {
	form := url.Values{"token": {tokenField.FindStringSubmatch(u.get("", http.StatusOK).body)[1]}}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
