package httpapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A keyServer is a party's jwks_uri.
type keyServer struct {
	answer  atomic.Pointer[http.HandlerFunc]
	fetches atomic.Int64
}

func publishKeys(t *testing.T, s *st.Service, id string, party mandate.Party, answer http.HandlerFunc) *keyServer {
	k := &keyServer{}
	k.answer.Store(&answer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		k.fetches.Add(1)
		(*k.answer.Load())(w, r)
	}))
	t.Cleanup(server.Close)
	party.JWKS, party.JWKSURI = nil, server.URL+"/keys"
	s.Admin.Put("/v1/parties/"+id, api.Party{Party: party}).Is(http.StatusOK)
	return k
}

// keySet also has a key that is of no use to us.
func keySet(key *sdjwt.PrivateKey) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		jwk, _ := json.Marshal(key.Public())
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "X25519", "x": "AA"}, %s]}`, jwk)
	}
}

func down(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }

func TestPublishedKeysRotate(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	keys := publishKeys(t, s, st.IssuerID, s.Cast.Wallet.Party(), keySet(s.Cast.Wallet.Key))
	old := s.Allow(60_00)
	s.Hold(old, 1_00)

	s.Cast.Wallet.Key = fixtures.NewKey(sdjwt.ES256)
	keys.answer.Store(new(keySet(s.Cast.Wallet.Key)))
	s.Hold(s.Allow(60_00), 1_00)
	s.Agent.Post("/v1/presentations", s.Order(old, 1_00)).Problem(http.StatusUnprocessableEntity, "untrusted_issuer")
}

func TestUnknownKeysFetchAtABoundedRate(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	keys := publishKeys(t, s, st.IssuerID, s.Cast.Wallet.Party(), keySet(s.Cast.Wallet.Key))
	for range 40 {
		s.Cast.Wallet.Key = fixtures.NewKey(sdjwt.ES256)
		s.Agent.Post("/v1/presentations", s.Order(s.Allow(60_00), 1_00)).Problem(http.StatusUnprocessableEntity, "untrusted_issuer")
	}
	if n := keys.fetches.Load(); n < 1 || n > 10 {
		t.Errorf("40 unknown keys caused %d fetches", n)
	}
}

func TestOutageKeepsTheLastKeysAndRefusesNothing(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	keys := publishKeys(t, s, st.IssuerID, s.Cast.Wallet.Party(), keySet(s.Cast.Wallet.Key))
	known := s.Allow(60_00)
	s.Hold(known, 1_00)
	keys.answer.Store(new(http.HandlerFunc(down)))

	s.Cast.Wallet.Key = fixtures.NewKey(sdjwt.ES256)
	rotated := s.Order(s.Allow(60_00), 1_00)
	if problem := s.Agent.Post("/v1/presentations", rotated).Problem(http.StatusServiceUnavailable, "keys_unavailable"); problem.Receipt != "" {
		t.Error("an outage got a receipt")
	}
	s.Hold(known, 1_00)

	keys.answer.Store(new(keySet(s.Cast.Wallet.Key)))
	s.Eventually("the new key is fetched", func() bool { return s.Agent.Post("/v1/presentations", rotated).Status == http.StatusCreated })
}

func TestUnusableKeySetsAreAnOutage(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	good := httptest.NewServer(keySet(s.Cast.Processor.Key))
	defer good.Close()
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
	}
	held := s.Hold(s.Allow(60_00), 1_00)
	for _, answer := range []http.HandlerFunc{
		down, text("<html>"), text("{}"), text(`{"keys": []` + strings.Repeat(" ", 1<<20) + `}`),
		http.RedirectHandler(good.URL, http.StatusFound).ServeHTTP,
	} {
		publishKeys(t, s, st.ProcessorID, s.Cast.Processor.Party(), answer)
		s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")).Problem(http.StatusServiceUnavailable, "keys_unavailable")
	}
	publishKeys(t, s, st.ProcessorID, s.Cast.Processor.Party(), keySet(s.Cast.Processor.Key))
	s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")).Is(http.StatusOK)
}

// This refusal would be stored, and final.
func TestMerchantsOutageIsNoRefusal(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	keys := publishKeys(t, s, fixtures.MerchantID, s.Cast.Merchant.Party(), down)
	checkout := s.Cast.Merchant.Checkout(fixtures.EUR("5.00"))
	order := api.Presentation{PaymentMandate: s.Cast.Wallet.Direct(checkout.Payment), CheckoutJWT: checkout.JWT}
	s.Agent.Post("/v1/presentations", order).Problem(http.StatusServiceUnavailable, "keys_unavailable")
	keys.answer.Store(new(keySet(s.Cast.Merchant.Key)))
	s.Agent.Post("/v1/presentations", order).Is(http.StatusCreated)
}

// A 422 would tell the processor to stop sending its receipt.
func TestJunkCannotGetANewKeysReceiptRefused(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	keys := publishKeys(t, s, st.ProcessorID, s.Cast.Processor.Party(), keySet(s.Cast.Processor.Key))
	held := s.Hold(s.Allow(60_00), 1_00)
	for range 5 {
		s.Cast.Processor.Key = fixtures.NewKey(sdjwt.ES256)
		s.Anonymous.Post("/v1/receipts", s.Paid(held, "junk"))
	}
	keys.answer.Store(new(keySet(s.Cast.Processor.Key)))
	if reply := s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")); reply.Status != http.StatusServiceUnavailable && reply.Status != http.StatusOK {
		t.Error(reply)
	}
}
