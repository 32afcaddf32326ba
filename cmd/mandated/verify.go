package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/verdict"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// The audiences that a mandate is addressed to, unless a flag says otherwise.
const paymentAudience, checkoutAudience = "credential-provider", "merchant"

type verifyOptions struct {
	shown  mandate.Presentation
	policy mandate.Policy
	asJSON bool
}

func newVerify() *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify --trust FILE FILE|-",
		Short: "Check a Payment or Checkout Mandate, with no server",
		Long: `Check a mandate with the service's own code, and print each check with its values.
There is no ledger, so a payment is judged as the first use of its mandates.

The exit status is 0 if it is valid, 1 if it is refused, and 2 on misuse.`,
		Example: `  mandated verify --trust wallet.pub payment.txt
  mandated verify --trust trust.json --checkout-mandate order.txt payment.txt
  mandated verify --trust trust.json --at 2027-03-01T12:00:00Z --json - < payment.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.String("trust", "", "`FILE` of party id to party, or an issuer's JWK, JWK Set or PEM")
	parsedFlag(cmd, &o.policy.Now, "at", "judge at this `TIME` (default the present)", parseInstant)
	flags.StringArrayVar(&o.policy.Audiences, "audience", nil, "the verifier's `NAME` (repeatable; for a payment, default "+paymentAudience+")")
	flags.StringVar(&o.shown.Nonce, "nonce", "", "the nonce that the agent must have signed")
	flags.String("checkout", "", "`FILE` of the checkout that is paid for")
	flags.String("checkout-mandate", "", "`FILE` of the closed Checkout Mandate")
	flags.String("open-checkout-mandate", "", "`FILE` of the open Checkout Mandate, with all its disclosures")
	flags.StringVar(&o.shown.OpenCheckoutHash, "open-checkout-hash", "", "the open Checkout Mandate's `HASH`, as the agent gives it")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	return cmd
}

func (o *verifyOptions) run(cmd *cobra.Command, path string) error {
	trust, err := readKeyFile(cmd, "trust", "trust.json", keyfile.Trust)
	if err != nil {
		return err
	}
	token, err := readToken(cmd, path)
	if err != nil {
		return err
	}
	result, err := verdict.Of(o.assess(cmd, token, trust))
	if err != nil {
		return misuse{err}
	}
	if err := printResult(cmd, o.asJSON, result); err != nil || result.Valid {
		return err
	}
	return silentExit{}
}

func (o *verifyOptions) assess(cmd *cobra.Command, token string, trust *mandate.Trust) (*mandate.Assessment, error) {
	if err := api.CheckAudiences(o.policy.Audiences); err != nil {
		return nil, err
	}
	o.policy.Now = cmp.Or(o.policy.Now, time.Now())
	if mandate.IsCheckout(token) {
		if err := refuseFlags(cmd, "a Checkout Mandate", "nonce", "checkout", "checkout-mandate", "open-checkout-mandate", "open-checkout-hash"); err != nil {
			return nil, err
		}
		return mandate.AssessCheckout(token, trust, o.policy)
	}
	if len(o.policy.Audiences) == 0 {
		o.policy.Audiences = []string{paymentAudience}
	}
	o.shown.PaymentMandate = token
	if err := cmp.Or(
		readFlagToken(cmd, "checkout", &o.shown.CheckoutJWT),
		readFlagToken(cmd, "checkout-mandate", &o.shown.CheckoutMandate),
		readFlagToken(cmd, "open-checkout-mandate", &o.shown.OpenCheckoutMandate),
	); err != nil {
		return nil, err
	}
	return mandate.NewVerifier().Assess(o.shown, trust, o.policy)
}
