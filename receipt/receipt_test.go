package receipt_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
)

var (
	now  = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	cast = fixtures.NewCast(fixtures.Stopped(now))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantReason(t *testing.T, name string, err error, want mandate.Reason) {
	t.Helper()
	if r, ok := errors.AsType[*mandate.Refusal](err); (want == "" && err != nil) || (want != "" && (!ok || r.Reason != want)) {
		t.Errorf("%s: got %v, want reason %q", name, err, want)
	}
}

func TestVerifyPayment(t *testing.T) {
	paid := func(options ...fixtures.Option) string { return cast.Processor.With(options...).Paid("ref") }
	impostor, merchant := cast.Processor, cast.Processor
	impostor.Key, merchant.Key = must(sdjwt.GenerateKey(sdjwt.ES256, cast.Processor.Key.ID())), cast.Merchant.Key
	for want, cases := range map[mandate.Reason]map[string]string{
		"": {
			"upper case":       paid(fixtures.Set("status", "SUCCESS")),
			"null members":     paid(fixtures.Set("error", fixtures.Raw("null")), fixtures.Set("iss", "")),
			"a year late":      paid(fixtures.At(now.AddDate(-1, 0, 0))),
			"60 s ahead":       paid(fixtures.At(now.Add(time.Minute))),
			"fractional iat":   paid(fixtures.Set("iat", fixtures.Raw("1700000000.5"))),
			"error with no id": cast.Processor.With(fixtures.Omit("payment_id")).Declined("ref"),
		},
		mandate.InvalidContent: {
			"no reference":   paid(fixtures.Omit("reference")),
			"no iat":         paid(fixtures.Omit("iat")),
			"iat as text":    paid(fixtures.Set("iat", "1700000000")),
			"no status":      paid(fixtures.Omit("status")),
			"pending":        paid(fixtures.Set("status", "Pending")),
			"no payment_id":  paid(fixtures.Set("payment_id", fixtures.Raw("null"))),
			"numeric id":     paid(fixtures.Set("psp_confirmation_id", 7)),
			"513-byte id":    paid(fixtures.Set("payment_id", strings.Repeat("x", 513))),
			"U+0000 in text": paid(fixtures.Set("error_description", "a\x00")),
		},
		mandate.NotYetValid:     {"61 s ahead": paid(fixtures.At(now.Add(61 * time.Second))), "1e300": paid(fixtures.Set("iat", 1e300))},
		mandate.BadSignature:    {"a copied kid": impostor.Paid("ref")},
		mandate.UntrustedIssuer: {"a merchant's key": merchant.Paid("ref")},
		mandate.Malformed:       {"empty": "", "padded": paid() + "=="},
	} {
		for name, token := range cases {
			_, err := receipt.VerifyPayment(token, cast.Trust(), now)
			wantReason(t, name, err, want)
		}
	}
}

func TestPaymentRoundTrip(t *testing.T) {
	want := receipt.Payment{
		Issuer: "psp", IssuedAt: now, Reference: "ref", PaymentID: "p", PSPConfirmationID: "c", NetworkConfirmationID: "n",
		Error: "declined", ErrorDescription: strings.Repeat("€", 1000), DeclineCode: "51",
	}
	token := must(want.Sign(cast.Processor.Key))
	got := must(receipt.VerifyPayment(token+"\n", cast.Trust(), now))
	want.ErrorDescription = strings.Repeat("€", 341)
	if diff := cmp.Diff(want, got.Claims()); diff != "" || got.Token() != token || got.Signers()[0].Party != fixtures.ProcessorID {
		t.Errorf("got %+v\n%s", got, diff)
	}
}

func TestMandateReceipt(t *testing.T) {
	key, references := cast.Processor.Key, mandate.References{SDHash: "sd", Presentation: "whole"}
	keys := sdjwt.KeySet{Keys: []*sdjwt.PublicKey{cast.Wallet.Key.Public(), key.Public()}}
	refusal := mandate.Refuse(mandate.Unbounded, "no cap")
	for _, c := range []struct {
		receipt.Mandate
		paymentID string // "" if it must not pass as a Payment Receipt
	}{
		{receipt.Mandate{Issuer: "us", IssuedAt: now, References: references}, ""},
		{receipt.Mandate{Issuer: "us", IssuedAt: now, References: references, Refusal: refusal, AttemptID: "a"}, "a"},
		{receipt.Mandate{Issuer: "us", IssuedAt: now, References: references, Refusal: refusal}, "sd"},
	} {
		token := must(c.Sign(key))
		if diff := cmp.Diff(&c.Mandate, must(receipt.VerifyMandate(token, keys))); diff != "" {
			t.Error(diff)
		}
		_, err := receipt.VerifyMandate(token, sdjwt.KeySet{Keys: keys.Keys[:1]})
		wantReason(t, "other keys", err, mandate.UntrustedIssuer)
		payment, err := receipt.VerifyPayment(token, cast.Trust(), now)
		if c.paymentID == "" {
			wantReason(t, "an acceptance as a Payment Receipt", err, mandate.InvalidContent)
		} else if p := must(payment, err).Claims(); p.Success || p.PaymentID != c.paymentID || p.Error != "unresolved_constraint" {
			t.Errorf("a refusal as a Payment Receipt: %+v", p)
		}
	}
}
