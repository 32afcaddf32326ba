package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/verifier"
)

// Stripe's secrets have no flags, since other users can read a command line.
const (
	stripeKeyVariable     = "MANDATED_STRIPE_API_KEY"
	stripeWebhookVariable = "MANDATED_STRIPE_WEBHOOK_SECRET"
	stripeReceiptKeyFile  = "stripe.jwk"
)

func (o *serveOptions) addStripeFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.stripe.Payees, "stripe-payee", nil, "`id` of a payee, or *, whose quotes are charged at Stripe with "+stripeKeyVariable+"; repeatable")
	flags.StringVar(&o.stripe.URL, "stripe-url", stripe.LiveURL, "`URL` of Stripe's API")
}

// completeStripe leaves the processor off if nothing of it is set, and refuses half a set-up.
func (o *serveOptions) completeStripe() (err error) {
	if o.stripe.APIKey, err = secretFromEnv(stripeKeyVariable); err != nil {
		return err
	}
	if o.stripe.WebhookSecret, err = secretFromEnv(stripeWebhookVariable); err != nil {
		return err
	}
	switch {
	case len(o.stripe.Payees) == 0 && o.stripe.APIKey == "" && o.stripe.WebhookSecret == "":
		return nil
	case o.sandbox:
		return misusef("the sandbox moves no money: leave out --stripe-payee, and unset the MANDATED_STRIPE_ variables")
	case len(o.stripe.Payees) == 0 || o.stripe.APIKey == "":
		return misusef("the Stripe processor needs both --stripe-payee and %s", stripeKeyVariable)
	}
	if err := o.stripe.Validate(); err != nil {
		return misuse{err}
	}
	o.Service.NewCharger = o.startStripe
	return nil
}

// secretFromEnv reads a variable, or the file that its twin ending in _FILE names.
func secretFromEnv(name string) (string, error) {
	secret, path := os.Getenv(name), os.Getenv(name+"_FILE")
	switch {
	case path == "":
		return strings.TrimSpace(secret), nil
	case secret != "":
		return "", misusef("set %[1]s or %[1]s_FILE, not both", name)
	}
	text, err := os.ReadFile(path)
	if err != nil { // the path is left out, in case it is the secret itself
		return "", misusef("the file that %s_FILE names cannot be read: %v", name, errors.Unwrap(err))
	}
	if secret = strings.TrimSpace(string(text)); secret == "" {
		return "", misusef("the file that %s_FILE names is empty", name)
	}
	return secret, nil
}

// startStripe runs once the data folder exists and is locked.
func (o *serveOptions) startStripe(ctx context.Context, host verifier.ChargerHost) (_ verifier.Charger, err error) {
	if o.stripe.ReceiptKey, err = replica.LoadOrCreateKey(filepath.Join(o.DataDir, stripeReceiptKeyFile)); err != nil {
		return nil, err
	}
	return o.stripe.Start(ctx, host)
}
