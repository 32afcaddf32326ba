package evidence_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/evidence"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type audit struct {
	*st.Service
	t *testing.T
}

func start(t *testing.T) audit {
	t.Parallel()
	s := audit{st.Start(t), t}
	s.Admin.Put("/v1/parties/"+fixtures.MerchantID, s.Cast.Merchant.Party()).Is(http.StatusOK)
	return s
}

func (s audit) bundle(id string) []byte {
	s.t.Helper()
	return s.Auditor.Get(st.Path("/v1/attempts", id, "evidence")).Is(http.StatusOK).Body
}

func (s audit) keys() sdjwt.KeySet {
	return st.Read[sdjwt.KeySet](s.Anonymous.Get("/.well-known/jwks.json"))
}

func (s audit) post(r api.Receipt) {
	s.t.Helper()
	s.Anonymous.Post("/v1/receipts", r).Is(http.StatusOK)
}

func (s audit) hold(p api.Presentation) api.Decision {
	s.t.Helper()
	return st.Read[api.Decision](s.Agent.Post("/v1/presentations", p))
}

func (s audit) refuse(p api.Presentation, reason string) string {
	s.t.Helper()
	return s.Agent.Post("/v1/presentations", p).Problem(http.StatusUnprocessableEntity, reason).Attempt.ID
}

// purchase closes both mandates of a new checkout, which payment.reference ties together.
func (s audit) purchase() (p api.Presentation, openCheckoutHash string) {
	c := s.Cast
	order := c.Wallet.OpenCheckout(fixtures.Merchants(c.Merchant.Payee), fixtures.Items(fixtures.AnyOf(1, "milk")))
	open := c.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")), fixtures.ForCheckout(fixtures.Reference(order)))
	checkout := c.Merchant.Checkout(fixtures.EUR("38.20"), fixtures.Line(1, "milk"))
	p = api.Presentation{PaymentMandate: c.Agent.Close(open, checkout.Payment), CheckoutMandate: c.Agent.CloseCheckout(order, checkout.JWT)}
	return p, fixtures.Reference(order)
}

func (s audit) ordered(checkoutMandate string) api.Receipt {
	return api.Receipt{CheckoutReceipt: s.Cast.Merchant.Ordered(mandate.Identify(checkoutMandate).References.SDHash)}
}

// complete pays a purchase, and has the merchant take its order.
func (s audit) complete() (api.Presentation, api.Decision) {
	p, _ := s.purchase()
	held := s.hold(p)
	s.Redeem(held)
	s.post(s.Paid(held, "pi_1"))
	s.post(s.ordered(p.CheckoutMandate))
	return p, held
}

// finds verifies a bundle, and expects a letter for each check: Passed, Failed or Not provided.
// They are the log and the bundle, AP2's five, and the decision and the limits.
func (s audit) finds(want string, bundle []byte) *evidence.Report {
	s.t.Helper()
	report, err := evidence.Verify(bundle, s.keys())
	if err != nil {
		s.t.Fatal(err)
	}
	var got string
	for _, f := range report.Findings {
		got += strings.ToUpper(string(f.Result[:1]))
	}
	if got != strings.ReplaceAll(want, " ", "") || report.Valid == strings.Contains(want, "F") {
		s.t.Errorf("got %s, valid %t, and want %s: %+v", got, report.Valid, want, report.Findings)
	}
	return report
}

func (s audit) edit(bundle []byte, change func(*evidence.Bundle)) []byte {
	s.t.Helper()
	var b evidence.Bundle
	if err := json.Unmarshal(bundle, &b); err != nil {
		s.t.Fatal(err)
	}
	change(&b)
	text, err := json.Marshal(&b)
	if err != nil {
		s.t.Fatal(err)
	}
	return text
}
