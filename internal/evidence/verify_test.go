package evidence_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestCompletePurchaseOutlivesItsKeysAndSettings(t *testing.T) {
	s := start(t)
	p, held := s.complete()
	s.Advance(1000 * 24 * time.Hour)
	for id, party := range fixtures.NewCast(s.Clock.Now).Parties() {
		s.Admin.Put("/v1/parties/"+id, party).Is(http.StatusOK)
	}
	s.Admin.Delete("/v1/accounts/" + st.Account).Is(http.StatusNoContent)

	bundle := audit{s.Replica(), t}.bundle(held.Attempt.Reference)
	a := s.finds("PP PPPPP PP", bundle).Attempt
	if a.Presentation.PaymentMandate != p.PaymentMandate || a.Presentation.CheckoutMandate != p.CheckoutMandate || a.History[0].Receipt != held.Receipt {
		t.Error("the mandates and the receipt are not the bytes that were exchanged")
	}
	if m := a.Mandates[0]; a.State != "succeeded" || m.Before.Reserved != 0 || m.After.Reserved != 38_20 || m.Before.Uses != 0 || m.After.Uses != 1 {
		t.Errorf("%s, with the counters %+v", a.State, m)
	}
	_, secret, _ := strings.Cut(held.Token, ".")
	for _, text := range []string{secret, st.Credential, s.Agent.Key} {
		if bytes.Contains(bundle, []byte(text)) {
			t.Errorf("the bundle holds the secret %q", text)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	s.finds("PP NNNPN PP", s.bundle(s.Hold(open, 38_20).Attempt.ID))
	a := s.finds("PP NNNPP PP", s.bundle(s.refuse(s.Order(open, 30_00), "budget_exceeded"))).Attempt
	if m := a.Mandates[0]; m.Before.Reserved != 38_20 || m.After.Reserved != 38_20 {
		t.Errorf("a refusal moved the counters: %+v", m)
	}
	want := mandate.Check{
		Name: "budget", Subject: "the user's open mandate", Reason: mandate.BudgetExceeded,
		Detail: "of EUR 60.00, EUR 0.00 was settled and EUR 38.20 reserved; the payment is EUR 30.00",
	}
	if got := a.Checks[len(a.Checks)-3]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	small := s.Cast.Wallet.Open(fixtures.AtMost(fixtures.EUR("5.00")))
	s.finds("PP NNNFP PP", s.bundle(s.refuse(s.Order(small, 6_00), "amount_out_of_range")))

	s.Cast.Merchant.Key = fixtures.NewKey(sdjwt.ES256)
	unsigned, _ := s.purchase()
	s.finds("PP FPNPP PP", s.bundle(s.refuse(unsigned, "bad_signature")))
}

func TestLateSuccessPastTheBudgetFailsTheLimits(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	late := s.Hold(open, 40_00)
	s.post(s.Declined(late))
	s.finds("PP NNNPP PP", s.bundle(late.Attempt.ID))
	next := s.Hold(open, 40_00)
	s.post(s.Paid(late, "pi_1"))
	s.post(s.Paid(next, "pi_2"))
	s.finds("PP NNNPP PF", s.bundle(late.Attempt.ID))
	s.finds("PP NNNPP PP", s.bundle(next.Attempt.ID))
}

func TestReceiptForAnotherSpelling(t *testing.T) {
	s := start(t)
	p := s.Order(s.Allow(60_00), 38_20)
	held := s.hold(p)
	p.PaymentMandate = negateLastSignature(p.PaymentMandate)
	s.hold(p)
	if got := len(decode(t, s.bundle(held.Attempt.ID)).Entries); got != 2 {
		t.Errorf("%d entries, and want only the settings and the decision", got)
	}
	s.post(api.Receipt{PaymentReceipt: s.Cast.Processor.Paid(mandate.Identify(p.PaymentMandate).References.SDHash)})
	if f := s.finds("PP NNNPP PP", s.bundle(held.Attempt.ID)).Findings[6]; !strings.Contains(f.Detail, "a resend") {
		t.Error(f)
	}
}

func negateLastSignature(chain string) string {
	from := strings.LastIndexByte(chain, '.') + 1
	encoded, rest, _ := strings.Cut(chain[from:], "~")
	signature, _ := base64.RawURLEncoding.DecodeString(encoded)
	n := new(big.Int).SetBytes(signature[32:])
	n.Sub(elliptic.P256().Params().N, n).FillBytes(signature[32:])
	return chain[:from] + base64.RawURLEncoding.EncodeToString(signature) + "~" + rest
}

func TestDeferredReference(t *testing.T) {
	s := start(t)
	p, hash := s.purchase()
	held := s.hold(api.Presentation{PaymentMandate: p.PaymentMandate})
	s.finds("PP NNNNN PP", s.bundle(held.Attempt.ID))
	redemption := st.RedemptionOf(held)
	redemption.OpenCheckoutHash = hash
	s.Processor.Post("/v1/redemptions", redemption).Is(http.StatusOK)
	s.finds("PP NNNPN PP", s.bundle(held.Attempt.ID))

	p, _ = s.purchase()
	held = s.hold(api.Presentation{PaymentMandate: p.PaymentMandate})
	s.post(s.Paid(held, "pi_1"))
	s.finds("PP NNNNP PP", s.bundle(held.Attempt.ID))
	order := s.ordered(p.CheckoutMandate)
	order.CheckoutMandate = p.CheckoutMandate
	s.post(order)
	s.finds("PP PPPPP PP", s.bundle(held.Attempt.ID))
}

func TestCheckoutReceiptFiledUnderAnotherAttempt(t *testing.T) {
	s := start(t)
	open, checkout := s.Allow(60_00), s.Cast.Merchant.Checkout(fixtures.EUR("38.20"))
	order := s.Cast.Wallet.DirectCheckout(checkout.JWT)
	first := s.hold(api.Presentation{PaymentMandate: s.Cast.Agent.Close(open, checkout.Payment), CheckoutMandate: order})
	s.post(s.Declined(first))
	second := s.hold(api.Presentation{PaymentMandate: s.Cast.Agent.Close(open, checkout.Payment)})
	s.post(s.Paid(second, "pi_1"))
	s.post(s.ordered(order))
	s.finds("PP PPPPP PP", s.bundle(second.Attempt.ID))
}

func TestCertificateThatHasExpired(t *testing.T) {
	s := start(t)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		NotBefore: s.Clock.Now().Add(-time.Hour), NotAfter: s.Clock.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	root := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	s.Admin.Put("/v1/parties/"+st.IssuerID, mandate.Party{Role: mandate.Issuer, X509Roots: []string{root}}).Is(http.StatusOK)

	header, _ := json.Marshal(map[string]any{"alg": "ES256", "kid": "leaf", "x5c": [][]byte{certificate}})
	held := s.hold(api.Presentation{PaymentMandate: resign(s.Cast.Wallet.Direct(s.Cast.Merchant.Bill(fixtures.EUR("1.00"))), header, key)})
	s.post(s.Paid(held, "pi_1"))
	s.Advance(48 * time.Hour)
	if relied := s.finds("PP NNNPP PP", s.bundle(held.Attempt.ID)).Attempt.Relied; relied[0].X509Root == "" {
		t.Errorf("no root is on record: %+v", relied)
	}
}

// resign gives a lone root another header, and signs it again.
func resign(root string, header []byte, key *ecdsa.PrivateKey) string {
	jwt, disclosures, _ := strings.Cut(root, "~")
	input := base64.RawURLEncoding.EncodeToString(header) + "." + strings.Split(jwt, ".")[1]
	digest, _ := base64.RawURLEncoding.DecodeString(sdjwt.SHA256.Sum(input))
	r, s, _ := ecdsa.Sign(rand.Reader, key, digest)
	signature := append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
	return input + "." + base64.RawURLEncoding.EncodeToString(signature) + "~" + disclosures
}
