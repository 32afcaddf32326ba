package main

import (
	"cmp"
	"crypto/rand"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

type mintCheckoutOptions struct {
	signing
	id       string
	merchant mandate.Merchant
	amount   mandate.Amount
	lines    []mint.Line
}

func newMintCheckout() *cobra.Command {
	var o mintCheckoutOptions
	cmd := &cobra.Command{
		Use:   "checkout",
		Short: "Sign a cart, as a merchant",
		Example: `  mandated mint checkout --key merchant.jwk --merchant "grocer-a,Grocer A" --amount "EUR 38.20"
  mandated mint checkout --line "milk,EUR 1.20,2,Whole milk" --line "bread,EUR 3.10"`,
		Args: cobra.NoArgs,
	}
	o.attach(cmd, o.sign)
	parsedFlag(cmd, &o.merchant, "merchant", "who sells: `ID`[,NAME[,WEBSITE]]", mint.ParseMerchant)
	parsedFlag(cmd, &o.amount, "amount", "the `MONEY` for a cart of one line, the item \"order\"", parsePayable)
	listFlag(cmd, &o.lines, "line", "a line of the cart: `ID`,PRICE[,QUANTITY[,TITLE]]", func(text string) (mint.Line, error) {
		return mint.ParseLine(text, parseMoney)
	})
	cmd.Flags().StringVar(&o.id, "id", "", "the checkout's `ID` (default random)")
	return cmd
}

func (o *mintCheckoutOptions) sign(cmd *cobra.Command, _ []string) (minted, error) {
	if err := cmp.Or(o.readKey(cmd, "merchant.jwk"), o.complete()); err != nil {
		return minted{}, err
	}
	cart, err := mint.Checkout(cmp.Or(o.id, "checkout-"+rand.Text()), o.merchant, o.lines)
	if err != nil {
		return minted{}, err
	}
	token, err := cart.Sign(o.key)
	return minted{Token: token, ID: cart.ID, TransactionID: sdjwt.SHA256.Sum(token)}, err
}

func (o *mintCheckoutOptions) complete() error {
	if o.inSandbox {
		o.merchant = cmp.Or(o.merchant, fixtures.Grocer)
	}
	switch {
	case o.merchant == mandate.Merchant{}:
		return errors.New("--merchant is required")
	case (o.amount.Minor > 0) == (len(o.lines) > 0):
		return errors.New("give either --amount or --line")
	case len(o.lines) == 0:
		o.lines = []mint.Line{{ID: "order", Title: "Order", Price: o.amount, Quantity: 1}}
	}
	return nil
}
