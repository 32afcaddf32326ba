package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

type mintCloseOptions struct {
	linking
	payment     mandate.Payment
	pisp        mandate.PISP
	checkoutJWT string
	cart        *mandate.Checkout // nil with no --checkout
	discloseAll bool
}

func newMintClose() *cobra.Command {
	var o mintCloseOptions
	cmd := &cobra.Command{
		Use:   "close [CHAIN|-]",
		Short: "Sign a closed mandate: one payment, or one order",
		Long: `Sign a closed mandate. After an open mandate it is the agent's, and shows only the allowed
entries that it needs. Alone, or after a user credential, it is the user's own.

The open mandate's limits are not checked here: 'mandated verify' does that.`,
		Example: `  mandated mint close open.txt --key agent.jwk --checkout cart.txt --instrument card-1
  mandated mint close --key wallet.jwk --amount "EUR 38.20" --payee grocer-a --instrument card-1
  mandated mint close open-order.txt --key agent.jwk --checkout cart.txt`,
		Args: cobra.MaximumNArgs(1),
	}
	o.attach(cmd, o.sign)
	cmd.Flags().String("checkout", "", "`FILE` of the checkout, which gives the payee, amount and transaction_id")
	parsedFlag(cmd, &o.payment.Amount, "amount", "the `MONEY` to pay, such as \"EUR 38.20\"", parsePayable)
	parsedFlag(cmd, &o.payment.Payee, "payee", "who is paid: `ID`[,NAME[,WEBSITE]]", mint.ParseMerchant)
	parsedFlag(cmd, &o.payment.Instrument, "instrument", "what pays: `ID`[,TYPE[,DESCRIPTION]]", mint.ParseInstrument)
	parsedFlag(cmd, &o.pisp, "pisp", "who initiates the payment: legal `NAME`,BRAND,DOMAIN", mint.ParsePISP)
	parsedFlag(cmd, &o.payment.ExecutionDate, "execution-date", "the `TIME` of the payment (default at once)", parseInstant)
	cmd.Flags().StringVar(&o.payment.TransactionID, "transaction-id", "", "the checkout's `HASH` (default that of --checkout, or random)")
	cmd.Flags().BoolVar(&o.discloseAll, "disclose-all", false, "hide nothing of the open mandate")
	o.addFlags(cmd, "a `DURATION` after which it expires (with none, a payment is fresh for 15 minutes)")
	return cmd
}

func (o *mintCloseOptions) sign(cmd *cobra.Command, args []string) (minted, error) {
	paymentFlags := []string{"amount", "payee", "instrument", "pisp", "execution-date", "transaction-id"}
	if err := cmp.Or(o.begin(cmd, args), o.family.follow(cmd, o.chain, paymentFlags, nil), o.readCheckout(cmd)); err != nil {
		return minted{}, err
	}
	closed := o.closedPayment
	if o.family == checkoutFamily {
		closed = o.closedCheckout
	}
	content, err := closed(cmd)
	if err != nil {
		return minted{}, err
	}
	result, err := o.extend(content)
	result.TransactionID = o.payment.TransactionID
	return result, err
}

// readCheckout fills in what the flags have left open.
func (o *mintCloseOptions) readCheckout(cmd *cobra.Command) (err error) {
	if err := readFlagToken(cmd, "checkout", &o.checkoutJWT); err != nil || o.checkoutJWT == "" {
		return err
	}
	if o.cart, err = mandate.ParseCheckout(o.checkoutJWT); err != nil {
		return fmt.Errorf("--checkout: %w", err)
	}
	total, _ := o.cart.Total()
	p := &o.payment
	p.Payee, p.Amount = cmp.Or(p.Payee, o.cart.Merchant), cmp.Or(p.Amount, total)
	p.TransactionID = cmp.Or(p.TransactionID, sdjwt.SHA256.Sum(o.checkoutJWT))
	return nil
}

func (o *mintCloseOptions) closedPayment(*cobra.Command) (_ mandate.Content, err error) {
	p := &o.payment
	p.TransactionID, p.PISP = cmp.Or(p.TransactionID, sdjwt.SHA256.Sum(rand.Text())), mint.Optional(o.pisp)
	if o.inSandbox {
		p.Payee, p.Instrument = cmp.Or(p.Payee, fixtures.Grocer), cmp.Or(p.Instrument, fixtures.Card)
	}
	switch {
	case p.Amount == mandate.Amount{}:
		err = errors.New("--amount is required, unless --checkout shows a total")
	case p.Payee == mandate.Merchant{}:
		err = errors.New("--payee is required, unless --checkout names a merchant")
	case p.Instrument == mandate.Instrument{}:
		err = errors.New("--instrument is required")
	case o.chain != "" && !o.discloseAll:
		o.chain, err = mandate.Disclose(o.chain, *p)
	}
	return mandate.Closed{Payment: *p, IssuedAt: o.at, ExpiresAt: o.expiry()}, err
}

func (o *mintCloseOptions) closedCheckout(cmd *cobra.Command) (_ mandate.Content, err error) {
	if o.cart == nil {
		return nil, errors.New("--checkout is required for a Checkout Mandate")
	}
	if whole := o.chain; whole != "" && !o.discloseAll {
		if o.chain, err = mint.DiscloseFor(whole, o.cart); err == nil && o.chain != whole {
			cmd.PrintErrln("Unneeded entries are hidden, so a payment that refers to the open mandate must come with --open-checkout-mandate.")
		}
	}
	return mandate.ClosedCheckout{CheckoutJWT: o.checkoutJWT, IssuedAt: o.at, ExpiresAt: o.expiry()}, err
}
