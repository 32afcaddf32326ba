// Package shop is the example merchant: a checkout_url, a complete_url and a
// processor of its own. It keeps its books in memory, and moves no money.
package shop

import (
	"crypto/rand"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// Config sets up a [Shop].
type Config struct {
	Merchant  fixtures.Merchant
	Processor fixtures.Processor
	Trust     *mandate.Trust // the merchant itself, and the issuers of Checkout Mandates
	Service   *client.Client // with the processor's API key
}

// A Shop is an [http.Handler]. It is safe for concurrent use.
type Shop struct {
	http.Handler
	config Config

	mu       sync.Mutex
	carts    map[string]mandate.Amount
	answers  map[string]api.CompletionReceipts // by token
	charges  []Charge
	posts    int
	declines bool
	gate     chan struct{} // an answer waits until this is closed
}

// A Charge is money that the shop's processor took.
type Charge struct {
	IdempotencyKey string
	Amount         mandate.Amount
}

// New returns a shop with no carts.
func New(config Config) *Shop {
	mux := http.NewServeMux()
	s := &Shop{Handler: mux, config: config, carts: map[string]mandate.Amount{}, answers: map[string]api.CompletionReceipts{}}
	mux.HandleFunc("GET /checkout", s.checkout)
	mux.HandleFunc("POST /complete", s.complete)
	s.Hang()()
	return s
}

// Party returns the entry that enrols the shop, if it is served at baseURL.
func (s *Shop) Party(baseURL string) mandate.Party {
	party := s.config.Merchant.Party()
	party.CheckoutURL, party.CompleteURL = baseURL+"/checkout", baseURL+"/complete"
	return party
}

// PutCart fills a cart, or changes its price.
func (s *Shop) PutCart(id string, total mandate.Amount) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.carts[id] = total
}

// Charges returns each charge so far.
func (s *Shop) Charges() []Charge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.charges)
}

// Posts counts the calls of complete_url, resends included.
func (s *Shop) Posts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.posts
}

// DeclineNext has the processor decline the next charge.
func (s *Shop) DeclineNext() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.declines = true
}

// Hang makes complete_url charge as usual, but hold back its answers until release is called.
func (s *Shop) Hang() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gate := make(chan struct{})
	s.gate = gate
	return sync.OnceFunc(func() { close(gate) })
}

func (s *Shop) checkout(w http.ResponseWriter, r *http.Request) {
	id := r.URL.Query().Get("cart_id")
	s.mu.Lock()
	total, ok := s.carts[id]
	s.mu.Unlock()
	if !ok {
		http.Error(w, "there is no such cart", http.StatusNotFound)
		return
	}
	signer := s.config.Merchant.With(fixtures.Set("id", id), fixtures.Set("jti", rand.Text()))
	answer(w, api.SignedCheckout{CheckoutJWT: signer.Checkout(total).JWT})
}

func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body) // a caller that has gone asks again
}
