// Package stripe is the built-in processor: it redeems a token, charges a saved Stripe payment
// method once, and signs the Payment Receipt. It has been tested against a stand-in, not against
// Stripe itself; docs/stripe.md lists what it assumes.
package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/turns"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// PartyID is the processor's id, in the list of parties and in an instrument's credentials.
	PartyID = "mandated-stripe"
	// LiveURL is Stripe's API.
	LiveURL = sdk.APIURL

	defaultTimeout = 20 * time.Second
)

// Config sets up the processor.
type Config struct {
	URL           string // required, so that nothing reaches Stripe by default
	APIKey        string
	WebhookSecret string // without it, webhooks are refused
	Payees        []string
	Timeout       time.Duration     // of one call; 20 seconds by default
	ReceiptKey    *sdjwt.PrivateKey // signs Payment Receipts and nothing else; nil for a new one
}

var apiKeyForm = regexp.MustCompile(`^[sr]k_\w+$`)

// Validate reports the first setting that is wrong.
func (c Config) Validate() error {
	if err := mandate.CheckURL(c.URL); err != nil {
		return fmt.Errorf("the URL of Stripe's API %w", err)
	}
	switch {
	case !apiKeyForm.MatchString(c.APIKey):
		return errors.New("the Stripe processor needs a secret or restricted API key, which starts with sk_ or rk_")
	case c.WebhookSecret != "" && !strings.HasPrefix(c.WebhookSecret, "whsec_"):
		return errors.New("a Stripe webhook secret starts with whsec_")
	case len(c.Payees) == 0:
		return errors.New("the Stripe processor needs at least one payee")
	case c.Timeout < 0:
		return fmt.Errorf("the timeout for Stripe is %s, and must be positive", c.Timeout)
	}
	return nil
}

// Start enrols the processor in a service. It is a [verifier.Config.NewCharger].
func (c Config) Start(ctx context.Context, host verifier.ChargerHost) (verifier.Charger, error) {
	err := c.Validate()
	if err == nil && c.ReceiptKey == nil {
		c.ReceiptKey, err = sdjwt.GenerateKey(sdjwt.ES256, "")
	}
	if err != nil {
		return nil, err
	}
	if err := host.Enrol(ctx, PartyID, c.Payees, c.ReceiptKey.Public()); err != nil {
		return nil, fmt.Errorf("enrol the Stripe processor: %w", err)
	}
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	return &processor{config: c, host: host, store: store{turns.Store{Pool: host.Pool}}, client: newClient(c)}, nil
}

type processor struct {
	config Config
	host   verifier.ChargerHost
	store  store
	client *sdk.Client
}

func (p *processor) Handles(ctx context.Context, payeeID string) bool {
	return p.host.Lists(ctx, PartyID, payeeID)
}

// Charge writes its row before it redeems, so that no crash leaves a redeemed attempt that nobody resumes.
func (p *processor) Charge(ctx context.Context, token string, attempt api.Attempt) error {
	key := budget.Key{Account: attempt.Account, ID: attempt.ID}
	if err := p.store.open(ctx, key, p.leaseEnd()); err != nil {
		return err
	}
	if err := p.redeem(ctx, token, attempt); err != nil {
		return err
	}
	return p.claimTurn(ctx, key)
}

func (p *processor) redeem(ctx context.Context, token string, a api.Attempt) error {
	_, err := p.host.Redeem(ctx, verifier.Caller{Role: api.Processor, Client: PartyID},
		api.Redemption{Token: token, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount})
	if err != nil {
		if stored, _ := p.host.Stored(ctx, a.ID); ours(stored) && !stored.State.Holds() { // otherwise the first error stands
			return nil
		}
	}
	return err
}

func ours(a *budget.Attempt) bool { return a != nil && a.Redeemed() && a.Processor == PartyID }
