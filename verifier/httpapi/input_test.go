package httpapi_test

import (
	"encoding/base64"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

var long = strings.Repeat("x", 5000)

// namesTheCause wants a 400 with a short detail that has the cause in it.
func namesTheCause(t *testing.T, reply *st.Reply, cause string) {
	t.Helper()
	detail := reply.Problem(http.StatusBadRequest, "bad_request").Detail
	contains(t, reply.String(), detail, cause)
	if len(detail) > 1000 {
		t.Errorf("%v: the detail has %d bytes", reply, len(detail))
	}
}

func TestBadPaymentBodies(t *testing.T) {
	s := start(t)
	for body, cause := range map[string]string{
		``:                         "payment_mandate is required",
		`null`:                     "payment_mandate is required",
		`{"payment_mandate":null}`: "payment_mandate is required",
		`[]`:                       "the body must be a JSON object",
		`payment_mandate=x`:        "not valid JSON",
		`{"payment_mandate":"x"`:   "not valid JSON",
		`{"payment_mandate":"x"}]`: "not valid JSON",
		`{"payment_mandate":7}`:    "payment_mandate must be a string",
		`{"Payment_Mandate":"x"}`:  "Payment_Mandate is not a member",
		`{"` + long + `":1}`:       "is not a member",

		"{\"payment_mandate\":\"\xff\"}":                     "invalid UTF-8",
		`{"payment_mandate":"\ud800"}`:                       "surrogate",
		`{"payment_mandate":"x","payment_mandate":"y"}`:      "duplicate",
		`{"payment_mandate":"x","dryrun":true}`:              "dryrun is not a member",
		`{"payment_mandate":"x","dry_run":"true"}`:           "dry_run must be true or false",
		`{"payment_mandate":"x","account":"a\u0000"}`:        "account must be UTF-8 text",
		`{"payment_mandate":"x","nonce":"\u0000"}`:           "nonce must be UTF-8 text",
		`{"payment_mandate":"x","account":"` + long + `"}`:   "at most 512 bytes",
		`{"payment_mandate":` + strings.Repeat("[", 100_000): "not valid JSON",
	} {
		namesTheCause(t, s.Agent.Post("/v1/presentations", body), cause)
	}
	for amount, cause := range map[string]string{
		`null`:                              "amount is required",
		`3820`:                              "amount must be a JSON object",
		`{"amount":38.2,"currency":"EUR"}`:  "amount.amount must be an integer",
		`{"amount":1e400,"currency":"EUR"}`: "amount.amount must be an integer",
		`{"amount":"1","currency":"EUR"}`:   "amount.amount must be an integer",
		`{"amount":-1,"currency":"EUR"}`:    "not between 1 and",
		`{"amount":1,"currency":"eur"}`:     "ISO 4217",
		`{"amount":1}`:                      "ISO 4217",
	} {
		namesTheCause(t, s.Processor.Post("/v1/redemptions", `{"token":"t","transaction_id":"t","payee_id":"p","amount":`+amount+`}`), cause)
	}
	namesTheCause(t, s.Anonymous.Post("/v1/receipts", `{}`), "payment_receipt is required")
	namesTheCause(t, s.Admin.Post("/v1/attempts/a/resolve", `{"outcome":"succeeded","note":"n"}`), "payment_id is required when the outcome is succeeded")
	namesTheCause(t, s.Admin.Post("/v1/attempts/a/resolve", `{"outcome":"paid","note":"n"}`), `succeeded, failed, not "paid"`)
	namesTheCause(t, s.Admin.Post("/v1/attempts/a/cancel", `{"note":"`+long+`"}`), "at most 4096 bytes")
	s.Anonymous.Post("/v1/receipts", `{"payment_receipt":"a.\u0000.c"}`).Problem(http.StatusUnprocessableEntity, "malformed")
	s.Anonymous.Post("/v1/receipts", strings.Repeat(" ", 1<<20+1)).Problem(http.StatusRequestEntityTooLarge, "body_too_large")
}

func TestBadSetUpBodies(t *testing.T) {
	s := start(t)
	instruments := func(list string) string { return `{"signers":[],"instruments":[` + list + `]}` }
	keys := func(list string) string { return `{"role":"issuer","jwks":{"keys":[` + list + `]}}` }
	expiring := func(at string) string { return `{"role":"admin","client":"c","expires_at":` + at + `}` }
	for call, cases := range map[string]map[string]string{
		"PUT /v1/accounts/new": {
			`{"signers":null,"instruments":[]}`:   "signers is required",
			`{"signers":[null],"instruments":[]}`: "signers[0].issuer is required",
			`{"signers":{},"instruments":[]}`:     "signers must be an array",
			instruments(`null`):                   "instruments[0].id is required",

			`{"id":"` + long + `","signers":[],"instruments":[]}`:            "but the path has",
			instruments(`{"id":"a","type":"t"},{"id":"a","type":"t"}`):       "an id of their own",
			instruments(strings.Repeat(`{},`, 1000) + `{}`):                  "instruments must have at most 1000",
			instruments(`{"id":"a","type":"t","label":"\u0000"}`):            "label must be UTF-8 text",
			instruments(`{"id":"a","type":"t","credential":7}`):              "a credential is a string",
			instruments(`{"id":"a","type":"t","credential":""}`):             "credential",
			instruments(`{"id":"a","type":"t","credential":{"p":null}}`):     "credential[p] is required",
			instruments(`{"id":"a","type":"t","credential":{"\u0000":"x"}}`): "must be UTF-8 text",
		},
		"PUT /v1/parties/new": {
			`{}`:                            "role",
			`{"role":"issuer","jwks":null}`: "needs keys",
			keys(``):                        "needs keys",
			keys(`null`):                    "null in place of a key",
			keys(`7`):                       "jwks.keys.0",
			keys(`{"kty":"oct","k":"AA"}`):  `kty "oct"`,
			keys(`{"kty":"EC","d":"AA"}`):   "private key",

			`{"role":"issuer","x509_roots":[null]}`:                              "x509_roots[0]",
			`{"role":"issuer","jwks_uri":"ftp://a.example"}`:                     "jwks_uri must be an https URL",
			`{"role":"merchant","jwks_uri":"https://a.example"}`:                 "needs payees",
			`{"role":"merchant","jwks_uri":"https://a.example","payees":[null]}`: "an id in payees",
		},
		"POST /v1/keys": {
			`{"role":"agent","client":"c"}`: "account is required when the role is agent",
			`{"role":"root","client":"c"}`:  `not "root"`,
			`{"role":"admin"}`:              "client is required",
			expiring(`"2030-01-01"`):        "expires_at must be an RFC 3339 time",
			expiring(`1900000000`):          "expires_at must be an RFC 3339 time",

			expiring(`"2030-02-30T00:00:00Z"`):      "expires_at must be an RFC 3339 time",
			expiring(`"9999-12-31T23:59:59-23:00"`): "expires_at is out of range",
			expiring(`"0000-01-01T00:00:00+23:00"`): "expires_at is out of range",
		},
		"PUT /v1/pause":      {`{"paused":null}`: "paused is required", `{"paused":0}`: "paused must be true or false"},
		"PUT /v1/accounts/*": {instruments(``): "any account"},
	} {
		method, path, _ := strings.Cut(call, " ")
		for body, cause := range cases {
			namesTheCause(t, s.Admin.Do(method, path, body), cause)
		}
	}
}

func TestBadQueriesAndPaths(t *testing.T) {
	s := start(t)
	for path, cause := range map[string]string{
		"/v1/attempts?acount=a":            `"acount" is not a parameter`,
		"/v1/attempts?=a":                  `"" is not a parameter`,
		"/v1/attempts?account=a&account=b": "account is repeated",
		"/v1/attempts?account=%zz":         "invalid URL escape",
		"/v1/attempts?account=%00":         "account must be UTF-8 text",
		"/v1/attempts?payee_id=%ff":        "payee_id must be UTF-8 text",
		"/v1/attempts?state=%ff":           "state must be one of",
		"/v1/attempts?limit=0":             "limit must be at least 1",
		"/v1/attempts?limit=1001":          "limit must be at most 1000",
		"/v1/attempts?limit=1e99":          "limit must be an integer",
		"/v1/attempts?from=yesterday":      "from must be an RFC 3339 time",
		"/v1/attempts?to=2026-03-02":       "to must be an RFC 3339 time",
		"/v1/attempts?cursor=" + long:      "cursor must be",
		"/v1/exceptions?open=perhaps":      "open must be true or false",
		"/v1/mandates":                     "account is required",
		"/v1/attempts/a?limit=1":           `"limit" is not a parameter`,
		"/v1/attempts/%00":                 "the id in the path",
		"/v1/accounts/%ff/history":         "the id in the path",
		"/v1/mandates/" + long:             "at most 512 bytes",
		"/v1/accounts/a/purchases/%00":     "the transaction_id in the path",
	} {
		namesTheCause(t, s.Admin.Get(path), cause)
	}
	namesTheCause(t, s.Agent.Post("/v1/presentations?dry_run=true", s.Order(s.Allow(1_00), 1_00)), "takes no query")
	namesTheCause(t, s.Admin.Delete("/v1/accounts/"+st.Account+"?dry_run=true"), "takes no query")
	for _, path := range []string{"/", "/v1/payments", "/v1/parties/a/b", "/v1/attempts/a/history/", "/v1/keys/"} {
		s.Admin.Get(path).Problem(http.StatusNotFound, "not_found")
	}
	s.Admin.Delete("/v1/attempts").Problem(http.StatusMethodNotAllowed, "method_not_allowed")
}

// Go's client would escape the bar, and others do not.
func TestAnEscapedSlashStaysInAnIDThatIsOnlyPartlyEscaped(t *testing.T) {
	s := start(t)
	s.Enrol("idp|a/history")
	request, reply := httptest.NewRequest(http.MethodGet, "/v1/accounts/idp|a%2Fhistory", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+s.Auditor.Key)
	httpapi.New(s.Verifier, slog.New(slog.DiscardHandler)).ServeHTTP(reply, request)
	contains(t, "reply", reply.Body.String(), `"id":"idp|a/history"`)
}

func TestBadCursors(t *testing.T) {
	s := start(t)
	for _, list := range []string{"/v1/attempts", "/v1/mandates", "/v1/exceptions", "/v1/history", "/v1/accounts", "/v1/parties", "/v1/keys"} {
		client := s.Admin
		if list == "/v1/mandates" {
			client = s.Agent
		}
		namesTheCause(t, client.Get(list+"?cursor=!"), "cursor")
		for _, position := range []string{`junk`, `[]`, `"\u0000"`, "\"\xff\"", `{"a":"\u0000"}`, `{"t":"soon"}`, `1e99`} {
			namesTheCause(t, client.Get(list+"?cursor="+base64.RawURLEncoding.EncodeToString([]byte(position))), "cursor")
		}
	}
}
