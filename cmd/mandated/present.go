package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// presentOptions holds paths in place of the request's tokens, until present loads them.
type presentOptions struct {
	api.Presentation
	tokenFile string
}

func newPresent() *cobra.Command {
	var o presentOptions
	cmd := online[api.Decision]{
		use: "present FILE|-", short: "Present a closed Payment Mandate, as an agent",
		long: `Ask whether a payment may go ahead. If so, its amount is held, and you get a token for the merchant.
Presenting the same mandate again is safe: it finds the same attempt, and holds nothing more.

The exit status is 0 if the mandate is accepted, 1 if it is not, and 3 if the outcome is unknown.`,
		example: `  mandated present payment.txt --checkout checkout.jwt --save-token token.txt
  mandated present --dry-run --json - < payment.txt`,
		role: api.Agent, call: o.present, show: showDecision,
		ifUnknown: "The amount may be held. Do not sign another mandate: present the same one again until it is answered.",
	}.command()
	flags := cmd.Flags()
	flags.StringVar(&o.Account, "account", "", "the account that pays, unless your key names one")
	flags.StringVar(&o.CheckoutJWT, "checkout", "", "`file` with the merchant's checkout JWT")
	flags.StringVar(&o.CheckoutMandate, "checkout-mandate", "", "`file` with the closed Checkout Mandate")
	flags.StringVar(&o.OpenCheckoutMandate, "open-checkout-mandate", "", "`file` with the open Checkout Mandate")
	flags.StringVar(&o.OpenCheckoutHash, "open-checkout-hash", "", "`hash` of the open Checkout Mandate")
	flags.StringVar(&o.Nonce, "nonce", "", "the nonce that the mandate must have")
	flags.BoolVar(&o.DryRun, "dry-run", false, "decide, but hold and store nothing")
	flags.StringVar(&o.tokenFile, "save-token", "", "`file` to write the token to; a new one gets mode 0600")
	return cmd
}

func (o *presentOptions) present(s *session) (api.Decision, error) {
	if o.tokenFile == "-" {
		return api.Decision{}, misusef("--save-token takes a file: the token is printed anyway")
	}
	o.PaymentMandate = s.args[0]
	if err := s.loadTokens(&o.PaymentMandate, &o.CheckoutJWT, &o.CheckoutMandate, &o.OpenCheckoutMandate); err != nil {
		return api.Decision{}, err
	}
	decision, err := s.Present(s.ctx, o.Presentation)
	if err == nil && o.tokenFile != "" && decision.Token != "" {
		o.saveToken(s.cmd, decision.Token)
	}
	return decision, err
}

// saveToken only warns, since an exit status of 1 would say that nothing is held.
func (o *presentOptions) saveToken(cmd *cobra.Command, token string) {
	if err := os.WriteFile(o.tokenFile, []byte(token+"\n"), 0o600); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "mandated: the payment is accepted, but its token was not saved:", err)
	}
}

func showDecision(out *sheet, d api.Decision) {
	switch {
	case d.Attempt == nil:
		out.row("It would be accepted. Nothing was held or stored.")
	case d.Resent:
		out.row("Presented before. Nothing more was held.")
	case d.Token == "":
		out.row("Waiting for review.")
	default:
		out.row("Accepted, and the amount is held.")
	}
	if d.Attempt != nil {
		showAttempt(out, *d.Attempt)
	}
	out.field("Deferred", d.Deferred...)
	out.field("Token", d.Token)
	out.field("Token expires", moment(&d.TokenExpiresAt))
	for _, m := range d.Mandates {
		out.gap()
		showMandate(out, m)
	}
}
