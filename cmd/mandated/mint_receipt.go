package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
)

type mintReceiptOptions struct {
	signing
	family  family
	claims  receipt.Payment // a Checkout Receipt has a subset of them
	orderID string
}

func newMintReceipt() *cobra.Command {
	var o mintReceiptOptions
	cmd := &cobra.Command{
		Use:   "receipt MANDATE|-",
		Short: "Sign a Payment Receipt as a processor, or a Checkout Receipt as a merchant",
		Long: `Sign the receipt for a closed mandate: a success, or with --error a failure.
Ids default to ones made from the reference, so that signing again reports the same payment or order.`,
		Example: `  mandated mint receipt payment.txt --key processor.jwk
  mandated mint receipt payment.txt --key processor.jwk --error declined --decline-code insufficient_funds
  mandated mint receipt order.txt --key merchant.jwk --order-id order-17`,
		Args: cobra.MaximumNArgs(1),
	}
	o.attach(cmd, o.sign)
	o.family.addFlag(cmd)
	flags, c := cmd.Flags(), &o.claims
	flags.StringVar(&c.Reference, "reference", "", "the closed mandate's `HASH`, in place of its file")
	flags.StringVar(&c.Issuer, "iss", "", "the signer's `NAME` (default processor or merchant)")
	flags.StringVar(&c.Error, "error", "", "report a failure with this `CODE`")
	flags.StringVar(&c.ErrorDescription, "description", "", "the failure in `WORDS`")
	flags.StringVar(&c.DeclineCode, "decline-code", "", "the payment rail's `CODE` for the failure")
	flags.StringVar(&c.PaymentID, "payment-id", "", "the payment's `ID`")
	flags.StringVar(&c.PSPConfirmationID, "psp-confirmation-id", "", "the provider's `ID` for a payment that was made")
	flags.StringVar(&c.NetworkConfirmationID, "network-confirmation-id", "", "the network's `ID` for a payment that was made")
	flags.StringVar(&o.orderID, "order-id", "", "the order's `ID`")
	return cmd
}

func (o *mintReceiptOptions) sign(cmd *cobra.Command, args []string) (result minted, err error) {
	c := &o.claims
	c.IssuedAt, c.Success = o.at, c.Error == ""
	if c.Success && (cmd.Flags().Changed("error") || c.DeclineCode != "" || c.ErrorDescription != "") {
		return result, errors.New("a failure needs --error with a code")
	}
	c.ErrorDescription = cmp.Or(c.ErrorDescription, c.Error)
	chain, err := o.readMandate(cmd, args)
	paymentFlags := []string{"decline-code", "payment-id", "psp-confirmation-id", "network-confirmation-id"}
	if err := cmp.Or(err, o.family.follow(cmd, chain, paymentFlags, []string{"order-id"})); err != nil {
		return result, err
	}
	if o.family == checkoutFamily {
		result.Token, err = o.signCheckout(cmd)
	} else {
		result.Token, err = o.signPayment(cmd)
	}
	return result, err
}

// readMandate takes the reference from the mandate's file, if there is one.
func (o *mintReceiptOptions) readMandate(cmd *cobra.Command, args []string) (string, error) {
	if (len(args) > 0) == (o.claims.Reference != "") {
		return "", errors.New("give either the closed mandate's file or --reference")
	}
	if len(args) == 0 {
		return "", nil
	}
	chain, err := readToken(cmd, args[0])
	if o.claims.Reference = mandate.Identify(chain).References.SDHash; err == nil && o.claims.Reference == "" {
		err = fmt.Errorf("%s is not a mandate", fileName(args[0]))
	}
	return chain, err
}

func (o *mintReceiptOptions) id(given, prefix string) string {
	return cmp.Or(given, fmt.Sprintf("%s-%.16s", prefix, o.claims.Reference))
}

func (o *mintReceiptOptions) signPayment(cmd *cobra.Command) (string, error) {
	if err := o.readKey(cmd, "processor.jwk"); err != nil {
		return "", err
	}
	c := o.claims
	c.Issuer, c.PaymentID = cmp.Or(c.Issuer, string(mandate.Processor)), o.id(c.PaymentID, "pay")
	if c.Success {
		c.PSPConfirmationID, c.NetworkConfirmationID = o.id(c.PSPConfirmationID, "psp"), o.id(c.NetworkConfirmationID, "net")
	}
	return c.Sign(o.key)
}

func (o *mintReceiptOptions) signCheckout(cmd *cobra.Command) (string, error) {
	if err := o.readKey(cmd, "merchant.jwk"); err != nil {
		return "", err
	}
	c := o.claims
	if c.Success {
		o.orderID = o.id(o.orderID, "order")
	}
	return receipt.Checkout{
		Issuer: cmp.Or(c.Issuer, string(mandate.MerchantRole)), IssuedAt: c.IssuedAt, Reference: c.Reference, Success: c.Success,
		OrderID: o.orderID, Error: c.Error, ErrorDescription: c.ErrorDescription,
	}.Sign(o.key)
}
