package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

type mintOpenOptions struct {
	linking
	limits mint.Limits
}

func newMintOpen() *cobra.Command {
	o := mintOpenOptions{linking: linking{lifetime: 30 * 24 * time.Hour}}
	cmd := &cobra.Command{
		Use:   "open [CHAIN|-]",
		Short: "Sign an open mandate: limits within which an agent may pay or order",
		Long: `Sign an open mandate for an agent's key. Alone, it is the user's. After an open mandate
it is a sub-delegation, to which the limits above it apply too. After a user credential it
is that user's.`,
		Example: `  mandated mint open --key wallet.jwk --agent agent.pub --budget "EUR 60.00" --payee grocer-a > open.txt
  mandated mint open open.txt --key agent.jwk --agent helper.pub --max "EUR 10.00"
  mandated mint open --type checkout --merchant grocer-a --item "milk|oat-milk,2" --item bread`,
		Args: cobra.MaximumNArgs(1),
	}
	o.attach(cmd, o.sign)
	cmd.Flags().String("agent", "", "`FILE` of the key that may use the mandate: a JWK or PEM")
	o.addFlags(cmd, "a `DURATION` after which it expires (default 720h)")
	addLimitFlags(cmd, &o.limits)
	return cmd
}

var paymentLimitFlags = []string{
	"min", "max", "budget", "amount", "frequency", "max-uses", "payee", "instrument", "pisp", "not-before", "not-after", "open-checkout-mandate",
}

func addLimitFlags(cmd *cobra.Command, l *mint.Limits) {
	parsedFlag(cmd, &l.Min, "min", "the least `MONEY` for one payment", parseMoney)
	parsedFlag(cmd, &l.Max, "max", "the most `MONEY` for one payment, such as \"EUR 50.00\"", parsePayable)
	parsedFlag(cmd, &l.Budget, "budget", "the most `MONEY` for all payments together", parsePayable)
	parsedFlag(cmd, &l.Amount, "amount", "the exact `MONEY` of each payment", parsePayable)
	choiceFlag(cmd, &l.Frequency, "frequency", "the `PERIOD` between payments",
		mandate.OnDemand, mandate.Daily, mandate.Weekly, mandate.Biweekly, mandate.Monthly, mandate.Quarterly, mandate.Annually)
	parsedFlag(cmd, &l.MaxUses, "max-uses", "the most payments, as a `NUMBER`; ON_DEMAND unless --frequency is given", mint.ParseCount)
	listFlag(cmd, &l.Payees, "payee", "an allowed payee: `ID`[,NAME[,WEBSITE]]", mint.ParseMerchant)
	listFlag(cmd, &l.Instruments, "instrument", "an allowed instrument: `ID`[,TYPE[,DESCRIPTION]]", mint.ParseInstrument)
	listFlag(cmd, &l.PISPs, "pisp", "an allowed PISP: legal `NAME`,BRAND,DOMAIN", mint.ParsePISP)
	parsedFlag(cmd, &l.NotBefore, "not-before", "the first `DATE` or time of a payment", mandate.ParseDate)
	parsedFlag(cmd, &l.NotAfter, "not-after", "the last `DATE` or time of a payment", mandate.ParseDate)
	cmd.Flags().String("open-checkout-mandate", "", "pay only for orders under the open Checkout Mandate in this `FILE`")
	listFlag(cmd, &l.Merchants, "merchant", "for a checkout, an allowed merchant: `ID`[,NAME[,WEBSITE]]", mint.ParseMerchant)
	listFlag(cmd, &l.Items, "item", "for a checkout, what is to be bought: `ID`[|ID...][,QUANTITY]", mint.ParseRequirement)
}

func (o *mintOpenOptions) sign(cmd *cobra.Command, args []string) (minted, error) {
	if err := cmp.Or(o.begin(cmd, args), o.family.follow(cmd, o.chain, paymentLimitFlags, []string{"merchant", "item"}), o.limits.Validate()); err != nil {
		return minted{}, err
	}
	agent, err := readKeyFile(cmd, "agent", "agent.jwk", keyfile.Public)
	if err != nil {
		return minted{}, err
	}
	if o.family == checkoutFamily {
		return o.signCheckout(agent)
	}
	return o.signPayment(cmd, agent)
}

func (o *mintOpenOptions) signCheckout(agent *sdjwt.PublicKey) (minted, error) {
	if len(o.limits.Items) == 0 {
		return minted{}, errors.New("--item is required: an open Checkout Mandate says what is to be bought")
	}
	return o.extend(mandate.OpenCheckout{Holder: agent, Constraints: o.limits.Constraints(), IssuedAt: o.at, ExpiresAt: o.expiry()})
}

func (o *mintOpenOptions) signPayment(cmd *cobra.Command, agent *sdjwt.PublicKey) (minted, error) {
	var openCheckout string
	err := readFlagToken(cmd, "open-checkout-mandate", &openCheckout)
	if openCheckout != "" {
		o.limits.Reference, err = mandate.ReferenceTo(openCheckout)
	}
	if err != nil {
		return minted{}, err
	}
	if o.chain == "" && o.limits.Unbounded() {
		cmd.PrintErrln("Payments under this mandate will be refused as unbounded: give it a --budget, or a --max and with ON_DEMAND --max-uses.")
	}
	return o.extend(mandate.Open{
		Holder: agent, Constraints: o.limits.Constraints(), Preset: mandate.Payment{Amount: o.limits.Amount},
		IssuedAt: o.at, ExpiresAt: o.expiry(),
	})
}
