package httpapi_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/shop"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const shopID, cartID = "shop", "cart-81"

var cartTotal = fixtures.EUR("214.80")

// A market is a service with the example merchant enrolled, and a mandate to shop with.
type market struct {
	*st.Service
	t    *testing.T
	shop *shop.Shop
	open string
}

func startMarket(t *testing.T) *market {
	return startMarketWith(t, verifier.Config{PayWait: time.Minute})
}

func startMarketWith(t *testing.T, config verifier.Config) *market {
	t.Helper()
	t.Parallel()
	s := st.StartWith(t, st.Options{Config: config})
	processor, err := client.New(client.Config{URL: s.URL, Key: s.Processor.Key})
	if err != nil {
		t.Fatal(err)
	}
	m := &market{Service: s, t: t, open: s.Allow(1000_00)}
	m.shop = shop.New(shop.Config{Merchant: s.Cast.Merchant, Processor: s.Cast.Processor, Trust: s.Cast.Trust(), Service: processor})
	m.shop.PutCart(cartID, cartTotal)
	m.serveShop(m.shop)
	return m
}

// serveShop enrols a handler as the merchant.
func (m *market) serveShop(handler http.Handler) mandate.Party {
	server := httptest.NewServer(handler)
	m.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	party := m.shop.Party(server.URL)
	m.Admin.Put("/v1/parties/"+shopID, party).Is(http.StatusOK)
	return party
}

func (m *market) ask(cart string) *st.Reply {
	return m.Agent.Post("/v1/quotes", api.QuoteRequest{MerchantID: shopID, CartID: cart, Instrument: fixtures.Card})
}

func (m *market) quote() api.Quote { return st.Read[api.Quote](m.ask(cartID).Is(http.StatusCreated)) }

func quoted(q api.Quote) mandate.Payment {
	return mandate.Payment{TransactionID: q.TransactionID, Payee: q.Payee, Amount: q.Amount, Instrument: fixtures.Card}
}

func (m *market) sign(payment mandate.Payment) api.QuotePayment {
	return api.QuotePayment{PaymentMandate: m.Cast.Agent.Close(m.open, payment)}
}

func quotePath(q api.Quote) string { return "/v1/quotes/" + q.ID }
func payPath(q api.Quote) string   { return quotePath(q) + "/pay" }

func (m *market) pay(q api.Quote) api.QuoteStatus {
	m.t.Helper()
	return *st.Read[api.Quote](m.Agent.Post(payPath(q), m.sign(quoted(q)))).Payment
}

func (m *market) read(q api.Quote) api.Quote { return st.Read[api.Quote](m.Agent.Get(quotePath(q))) }

func (m *market) await(q api.Quote, status string) api.QuoteStatus {
	m.t.Helper()
	m.Eventually("the quote's payment is "+status, func() bool {
		q = m.read(q)
		return q.Payment != nil && q.Payment.Status == status
	})
	return *q.Payment
}

func (m *market) charged(times int) {
	m.t.Helper()
	charges := m.shop.Charges()
	equal(m.t, "charges", len(charges), times)
	for _, charge := range charges {
		equal(m.t, "charged", charge.Amount, cartTotal)
	}
}

func TestAQuoteIsPaidOnceAtTheMerchantsPrice(t *testing.T) {
	m := startMarket(t)
	q := m.quote()
	equal(t, "amount", q.Amount, cartTotal)
	equal(t, "payee", q.Payee, m.Cast.Merchant.Payee)
	equal(t, "life", q.ExpiresAt.Sub(q.CreatedAt), 10*time.Minute)
	equal(t, "the quote as read", m.read(q), q)
	equal(t, "paid before", q.PayeePaidBefore, false)

	m.shop.PutCart(cartID, fixtures.EUR("999"))
	paid := m.pay(q)
	equal(t, "status", paid.Status, "succeeded")
	equal(t, "next action", paid.NextAction, api.Done)

	m.Advance(time.Hour)
	equal(t, "with another mandate", m.pay(q), paid)
	equal(t, "with none", *st.Read[api.Quote](m.Agent.Post(payPath(q), api.QuotePayment{})).Payment, paid)
	equal(t, "posts", m.shop.Posts(), 1)
	m.charged(1)
	equal(t, "paid before", m.quote().PayeePaidBefore, true)
}

func TestACheckoutMandateReachesTheMerchantAndBringsBackTheOrder(t *testing.T) {
	m := startMarket(t)
	q := m.quote()
	payment := m.sign(quoted(q))
	payment.CheckoutMandate = m.Cast.Wallet.DirectCheckout(q.CheckoutJWT)
	paid := st.Read[api.Quote](m.Agent.Post(payPath(q), payment)).Payment
	purchase := st.Read[api.Purchase](m.Agent.Get(st.Path("/v1/accounts", st.Account, "purchases", q.TransactionID)))
	equal(t, "outcome", purchase.Outcome, "complete")
	equal(t, "order", &paid.OrderID, purchase.OrderID)
}

func TestANewQuoteDisplacesTheOldestOfAHundredUnclaimed(t *testing.T) {
	m := startMarket(t)
	m.shop.PutCart("paid", cartTotal)
	paid := st.Read[api.Quote](m.ask("paid"))
	m.pay(paid)
	oldest := m.quote()
	m.Advance(time.Second)
	for range 99 {
		m.quote()
	}
	m.Agent.Get(quotePath(oldest)).Is(http.StatusOK)
	newest := m.quote()
	m.Agent.Get(quotePath(oldest)).Is(http.StatusNotFound)
	m.await(paid, "succeeded")
	equal(t, "status", m.pay(newest).Status, "succeeded")
}
