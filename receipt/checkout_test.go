package receipt_test

import (
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
)

func TestACheckoutReceiptReadsBack(t *testing.T) {
	for _, want := range []receipt.Checkout{
		{Issuer: "shop", IssuedAt: now, Reference: "ref", Success: true, OrderID: "order-1"},
		{IssuedAt: now, Reference: "ref", Error: "out_of_stock", ErrorDescription: "Sold out."},
	} {
		token := must(want.Sign(cast.Merchant.Key))
		got := must(receipt.VerifyCheckout(token+"\n", cast.Trust(), now))
		if got.Claims() != want || got.Token() != token || got.Signers()[0].Party != fixtures.MerchantID {
			t.Errorf("got %+v by %+v, want %+v", got.Claims(), got.Signers(), want)
		}
	}
}

func TestVerifyCheckout(t *testing.T) {
	for want, token := range map[mandate.Reason]string{
		"":                      cast.Merchant.Rejected("ref"),
		mandate.UntrustedIssuer: cast.Processor.Paid("ref"),
		mandate.InvalidContent:  cast.Merchant.With(fixtures.Omit("order_id")).Ordered("ref"),
		mandate.NotYetValid:     cast.Merchant.With(fixtures.At(now.Add(time.Hour))).Ordered("ref"),
	} {
		_, err := receipt.VerifyCheckout(token, cast.Trust(), now)
		wantReason(t, string(want), err, want)
	}
}
