package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func (m *market) untouched(q api.Quote) {
	m.t.Helper()
	equal(m.t, "payment", m.read(q).Payment, nil)
	equal(m.t, "attempts", attemptIDs(m.Auditor.Get("/v1/attempts")), nil)
	equal(m.t, "posts", m.shop.Posts(), 0)
}

func TestOnlyItsOwnClientAndAccountReachAQuote(t *testing.T) {
	m := startMarket(t)
	m.Enrol("bob")
	q := m.quote()
	bobs := m.NewClient(api.KeySettings{Role: api.Agent, Client: st.AgentID, Account: "bob"})
	for _, other := range []*st.Client{
		bobs,
		m.NewClient(api.KeySettings{Role: api.Agent, Client: "rival", Account: st.Account}),
		m.NewClient(api.KeySettings{Role: api.Agent, Client: "rival", Account: "*"}),
	} {
		other.Get(quotePath(q)).Problem(http.StatusNotFound, "not_found")
		other.Post(payPath(q), m.sign(quoted(q))).Problem(http.StatusNotFound, "not_found")
	}
	bobs.Post("/v1/quotes", api.QuoteRequest{Account: st.Account, MerchantID: shopID, CartID: cartID, Instrument: fixtures.Card}).Problem(http.StatusForbidden, "forbidden")
	m.Agent.Post(payPath(api.Quote{ID: "q_made_up"}), m.sign(quoted(q))).Problem(http.StatusNotFound, "not_found")
	m.NewClient(api.KeySettings{Role: api.Agent, Client: st.AgentID, Account: "*"}).Get(quotePath(q)).Is(http.StatusOK)
	m.untouched(q)
}

func TestAnUnpaidQuoteExpiresAndIsDeleted(t *testing.T) {
	m := startMarket(t)
	q, paid := m.quote(), m.quote()
	m.pay(paid)
	m.Advance(10 * time.Minute)
	m.Agent.Post(payPath(q), m.sign(quoted(q))).Problem(http.StatusConflict, api.QuoteExpired)
	m.Advance(time.Hour + time.Second)
	m.Eventually("the quote is deleted", func() bool { return m.Agent.Get(quotePath(q)).Status == http.StatusNotFound })
	equal(t, "the paid quote", m.read(paid).Payment.Status, "succeeded")
	m.charged(1)
}

func TestAMandateForAnythingElseDoesNotClaimAQuote(t *testing.T) {
	m := startMarket(t)
	q := m.quote()
	for member, change := range map[string]func(*mandate.Payment){
		"amount":         func(p *mandate.Payment) { p.Amount.Minor-- },
		"USD":            func(p *mandate.Payment) { p.Amount.Currency = "USD" },
		"payee":          func(p *mandate.Payment) { p.Payee.ID = "someone-else" },
		"transaction_id": func(p *mandate.Payment) { p.TransactionID = m.quote().TransactionID },
		"instrument":     func(p *mandate.Payment) { p.Instrument.ID = "card-2" },
		"execution_date": func(p *mandate.Payment) { p.ExecutionDate = m.Clock.Now().Add(time.Hour) },
	} {
		payment := quoted(q)
		change(&payment)
		contains(t, "detail", m.Agent.Post(payPath(q), m.sign(payment)).Problem(http.StatusUnprocessableEntity, api.QuoteMismatch).Detail, member)
	}
	pay := func(chain string) *st.Reply { return m.Agent.Post(payPath(q), api.QuotePayment{PaymentMandate: chain}) }
	referring := m.Cast.Wallet.Open(fixtures.Budget(cartTotal), fixtures.ForCheckout(q.TransactionID))
	contains(t, "detail", pay(m.Cast.Agent.Close(referring, quoted(q))).Problem(http.StatusUnprocessableEntity, api.QuoteMismatch).Detail, "checkout_mandate")
	pay("junk").Problem(http.StatusUnprocessableEntity, "malformed")
	pay("").Problem(http.StatusBadRequest, "bad_request")
	pay(strings.Repeat("a", 256<<10+1)).Problem(http.StatusBadRequest, "bad_request")
	m.untouched(q)
	equal(t, "with the right mandate", m.pay(q).Status, "succeeded")
}

func TestWhatCannotBeQuoted(t *testing.T) {
	m := startMarket(t)
	m.ask("no-such-cart").Problem(http.StatusUnprocessableEntity, api.CartUnknown)
	for reason, request := range map[string]api.QuoteRequest{
		api.NotQuotable:      {MerchantID: "nobody", CartID: cartID, Instrument: fixtures.Card},
		"instrument_unknown": {MerchantID: shopID, CartID: cartID, Instrument: mandate.Instrument{ID: "card-2", Type: "card"}},
	} {
		m.Agent.Post("/v1/quotes", request).Problem(http.StatusUnprocessableEntity, reason)
	}
	party := m.serveShop(m.shop)
	m.Admin.Delete("/v1/parties/" + st.ProcessorID).Is(http.StatusNoContent)
	contains(t, "detail", m.ask(cartID).Problem(http.StatusUnprocessableEntity, api.NotQuotable).Detail, "no processor lists")
	party.CompleteURL = ""
	m.Admin.Put("/v1/parties/"+shopID, party).Is(http.StatusOK)
	contains(t, "detail", m.ask(cartID).Problem(http.StatusUnprocessableEntity, api.NotQuotable).Detail, "no complete_url")
}

func answersWith(checkoutJWT string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"checkout_jwt": %q}`, checkoutJWT) }
}

func TestABadCheckoutIsNotQuoted(t *testing.T) {
	m := startMarket(t)
	merchant := m.Cast.Merchant.With(fixtures.Set("id", cartID))
	signed := func(options ...fixtures.Option) string { return merchant.With(options...).Checkout(cartTotal).JWT }
	stranger, rival, unlisted := merchant, merchant, merchant
	stranger.Key, rival.Key, unlisted.Payee.ID = fixtures.NewKey(sdjwt.ES256), fixtures.NewKey(sdjwt.ES256), "someone-else"
	m.Admin.Put("/v1/parties/rival", rival.Party()).Is(http.StatusOK)
	good := signed()
	for _, c := range []struct{ jwt, detail string }{
		{"", "cannot be quoted"},
		{good[:strings.LastIndexByte(good, '.')+1], "cannot be quoted"},
		{stranger.Checkout(cartTotal).JWT, "no enrolled merchant"},
		{rival.Checkout(cartTotal).JWT, "another merchant signed"},
		{unlisted.Checkout(cartTotal).JWT, "does not list the payee"},
		{signed(fixtures.Set("id", "cart-82")), "cart-82"},
		{signed(fixtures.Set("status", "completed")), "its status"},
		{signed(fixtures.Omit("totals")), "no total"},
		{signed(fixtures.Set("currency", "XYZ")), "ISO 4217"},
		{signed(fixtures.Omit("merchant")), "no merchant"},
		{signed(fixtures.Set("exp", m.Clock.Now().Unix())), "expired"},
		{signed(fixtures.Set("expires_at", "soon")), "not a time"},
	} {
		m.serveShop(answersWith(c.jwt))
		contains(t, "detail", m.ask(cartID).Problem(http.StatusUnprocessableEntity, api.CheckoutInvalid).Detail, c.detail)
	}
	soon := m.Clock.Now().Add(time.Minute)
	m.serveShop(answersWith(signed(fixtures.Set("expires_at", soon))))
	equal(t, "the end of a short checkout's quote", m.quote().ExpiresAt, soon)
}

func TestACheckoutURLThatMisbehaves(t *testing.T) {
	m := startMarket(t)
	working := m.serveShop(m.shop).CheckoutURL + "?cart_id=" + cartID
	for cause, handler := range map[string]http.Handler{
		"answered 302":      http.RedirectHandler(working, http.StatusFound),
		"answered 500":      http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }),
		"not the JSON":      http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }),
		"over 65536 bytes":  answersWith(strings.Repeat("a", 64<<10)),
		"deadline exceeded": http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
	} {
		m.serveShop(handler)
		lacks(t, "the reply", m.ask(cartID).Problem(http.StatusFailedDependency, api.MerchantUnavailable).Detail, "127.0.0.1")
		contains(t, "the log", m.Log.String(), cause)
	}
}
