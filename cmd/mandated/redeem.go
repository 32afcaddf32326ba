package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// redeemOptions holds paths in place of the token and the checkout, until redeem loads them.
type redeemOptions struct {
	api.Redemption
	amount, checkout string
}

func newRedeem() *cobra.Command {
	var o redeemOptions
	cmd := online[api.Grant]{
		use: "redeem FILE|-", short: "Trade a token for the credential, as a processor",
		long: `Trade the token in a file for the payment credential. State what you are about to charge:
it must be what the token was given for. Then charge with the idempotency key in the reply.`,
		example: `  mandated redeem token.txt --checkout checkout.jwt --payee grocer-a --amount 'EUR 38.20'`,
		role:    api.Processor, call: o.redeem, show: showGrant,
		ifUnknown: "Do not charge yet. Run the same command again: it gets the same credential and idempotency key.",
	}.command()
	flags := cmd.Flags()
	flags.StringVar(&o.PayeeID, "payee", "", "`id` of the payee")
	flags.StringVar(&o.amount, "amount", "", "the `money` to charge, such as 'EUR 38.20'")
	flags.StringVar(&o.TransactionID, "transaction-id", "", "`hash` of the merchant's checkout JWT")
	flags.StringVar(&o.checkout, "checkout", "", "`file` with that JWT, whose SHA-256 is then the transaction id")
	flags.StringVar(&o.OpenCheckoutHash, "open-checkout-hash", "", "the merchant's `hash`, if payment.reference was deferred")
	cmd.MarkFlagsOneRequired("transaction-id", "checkout")
	cmd.MarkFlagsMutuallyExclusive("transaction-id", "checkout")
	cmd.MarkFlagsOneRequired("payee")
	cmd.MarkFlagsOneRequired("amount")
	return cmd
}

func (o *redeemOptions) redeem(s *session) (grant api.Grant, err error) {
	if o.Amount, err = parseMoney(o.amount); err != nil {
		return grant, fmt.Errorf("--amount: %w", err)
	}
	o.Token = s.args[0]
	if err := s.loadTokens(&o.Token, &o.checkout); err != nil {
		return grant, err
	}
	if o.checkout != "" {
		o.TransactionID = sdjwt.SHA256.Sum(o.checkout)
	}
	return s.Redeem(s.ctx, o.Redemption)
}

func showGrant(out *sheet, g api.Grant) {
	showAttemptFacts(out, g.Attempt)
	out.field("Credential", cmp.Or(orBlank(g.Credential), "none"))
	out.field("Idempotency key", g.IdempotencyKey)
}
