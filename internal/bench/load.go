package bench

import (
	"crypto/rand"
	"net/http"
	"runtime"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

var (
	price = fixtures.EUR("1.00")
	// ample is a budget that no run uses up.
	ample = fixtures.EUR("1000000000.00")
)

// A shopper is an account and its open mandate.
type shopper struct{ account, open string }

// groceries is the usual open mandate: a budget, a range, two payees and a card.
func groceries(cast *fixtures.Cast) string {
	return cast.Wallet.Open(fixtures.Budget(ample), fixtures.AtMost(fixtures.EUR("50.00")),
		fixtures.Payees(fixtures.Grocer, mandate.Merchant{ID: "bakery", Name: "Bakery"}), fixtures.Instruments(fixtures.Card))
}

// An order is one closed mandate, ready to send.
type order struct {
	account string
	payment mandate.Payment
	chain   string
	request []byte
}

func newPayment() mandate.Payment {
	return mandate.Payment{TransactionID: sdjwt.SHA256.Sum(rand.Text()), Payee: fixtures.Grocer, Amount: price, Instrument: fixtures.Card}
}

// closeFor keeps every disclosure, which is the most that a verifier can be given to do.
func closeFor(cast *fixtures.Cast, open string, payment mandate.Payment) (string, error) {
	binding := sdjwt.Binding{IssuedAt: cast.Agent.Now(), Audience: fixtures.Audience, Nonce: rand.Text()}
	return mandate.Delegate(open, cast.Agent.Key, mandate.Closed{Payment: payment}, binding)
}

// mint has the shoppers take turns.
func (s *service) mint(shoppers []shopper, n int) ([]order, error) {
	orders := make([]order, n)
	_, err := drive(s.ctx, pace{workers: runtime.GOMAXPROCS(0)}, n, func(_, i int) (err error) {
		shopper, o := shoppers[i%len(shoppers)], &orders[i]
		o.account, o.payment = shopper.account, newPayment()
		if o.chain, err = closeFor(s.cast, shopper.open, o.payment); err != nil {
			return err
		}
		o.request, err = post("/v1/presentations", s.agentKey, api.Presentation{Account: o.account, PaymentMandate: o.chain})
		return err
	})
	runtime.GC() // or the minting would be paid for during the measurement
	return orders, err
}

func post(path, key string, body any) ([]byte, error) {
	text, err := json.Marshal(body)
	return request(http.MethodPost, path, key, text), err
}
