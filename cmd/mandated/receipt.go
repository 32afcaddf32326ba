package main

import (
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

type deliveryOptions struct {
	ofCheckout      bool
	checkoutMandate string
}

func newReceipt() *cobra.Command {
	var o deliveryOptions
	cmd := online[api.ReceiptResult]{
		use: "receipt FILE|-", short: "Deliver a signed Payment Receipt or Checkout Receipt",
		long: `Deliver a processor's Payment Receipt, which settles or releases a hold, or a merchant's
Checkout Receipt. The signature is the authentication, so no API key is sent.

A receipt with an order_id is a Checkout Receipt. For one that reports an error, give --checkout.`,
		example: `  mandated receipt paid.jwt
  mandated receipt order.jwt --checkout-mandate checkout-mandate.txt`,
		role: noKey, call: o.deliver,
		show: func(out *sheet, r api.ReceiptResult) {
			out.field("Outcome", r.Outcome)
			out.field("Attempt", r.AttemptID)
			out.field("State", r.State)
		},
	}.command()
	cmd.Flags().BoolVar(&o.ofCheckout, "checkout", false, "it is a Checkout Receipt")
	cmd.Flags().StringVar(&o.checkoutMandate, "checkout-mandate", "", "`file` with the Checkout Mandate that it names, if that was not presented")
	return cmd
}

func (o *deliveryOptions) deliver(s *session) (api.ReceiptResult, error) {
	token := s.args[0]
	if err := s.loadTokens(&token, &o.checkoutMandate); err != nil {
		return api.ReceiptResult{}, err
	}
	if o.ofCheckout || o.checkoutMandate != "" || namesOrder(token) {
		return s.ApplyReceipt(s.ctx, api.Receipt{CheckoutReceipt: token, CheckoutMandate: o.checkoutMandate})
	}
	return s.ApplyReceipt(s.ctx, api.Receipt{PaymentReceipt: token})
}

func namesOrder(token string) bool {
	jwt, err := sdjwt.ParseJWT(token)
	return err == nil && jwt.Claims.Text("order_id") != "" && jwt.Claims.Text("payment_id") == ""
}
