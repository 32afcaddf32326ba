package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func newMint() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mint",
		Short: "Sign a mandate, a checkout or a receipt",
		Long: `Play a user, an agent, a merchant or a processor. Each command prints one token.

Once 'mandated serve --sandbox' has run, keys default to the sandbox's, and with
those keys so do the payee and the instrument.`,
		Example: `  mandated mint open --budget "EUR 60.00" > open.txt
  mandated mint checkout --amount "EUR 38.20" > cart.txt
  mandated mint close open.txt --checkout cart.txt > payment.txt
  mandated mint receipt payment.txt > receipt.txt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newMintOpen(), newMintClose(), newMintCheckout(), newMintReceipt())
	return cmd
}

// minted is a token, with the names that other commands know it by.
type minted struct {
	Token         string             `json:"token"`
	ID            string             `json:"id,omitzero"`
	References    mandate.References `json:"references,omitzero"`
	TransactionID string             `json:"transaction_id,omitzero"`
}

func (m minted) String() string { return m.Token + "\n" }

// signing is what every mint command needs.
type signing struct {
	at        time.Time
	key       *sdjwt.PrivateKey
	inSandbox bool
}

// attach makes cmd print what sign returns. Signing depends on nothing but the input, so a failure is misuse.
func (s *signing) attach(cmd *cobra.Command, sign func(*cobra.Command, []string) (minted, error)) {
	cmd.Flags().SortFlags = false
	cmd.Flags().String("key", "", "`FILE` of the private JWK that signs")
	parsedFlag(cmd, &s.at, "at", "sign at this `TIME` (default the present)", parseInstant)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s.at = cmp.Or(s.at, time.Now())
		result, err := sign(cmd, args)
		if err != nil {
			return misuse{err}
		}
		return printResult(cmd, *asJSON, result)
	}
}

func (s *signing) readKey(cmd *cobra.Command, sandboxFile string) (err error) {
	path, found := sandbox.File(sandboxFile)
	s.inSandbox = found && (!cmd.Flags().Changed("key") || cmd.Flag("key").Value.String() == path)
	s.key, err = readKeyFile(cmd, "key", sandboxFile, keyfile.Private)
	return err
}

// family is the kind of a mandate or receipt.
type family string

const paymentFamily, checkoutFamily family = "payment", "checkout"

func (f *family) addFlag(cmd *cobra.Command) {
	choiceFlag(cmd, f, "type", "the `KIND`, by default that of the file or else payment", paymentFamily, checkoutFamily)
}

// follow settles the family by a chain, which may be empty, and refuses the flags of the other one.
func (f *family) follow(cmd *cobra.Command, chain string, paymentFlags, checkoutFlags []string) error {
	if mandate.IsCheckout(chain) {
		if *f == paymentFamily {
			return errors.New("--type is payment, and the file holds a Checkout Mandate")
		}
		*f = checkoutFamily
	}
	if *f == checkoutFamily {
		return refuseFlags(cmd, "--type checkout", paymentFlags...)
	}
	return refuseFlags(cmd, "--type payment", checkoutFlags...)
}

// linking is what mint open and mint close share: each signs a root, or the next link of a chain.
type linking struct {
	signing
	family   family
	chain    string
	lifetime time.Duration
	binding  sdjwt.Binding
}

func (l *linking) addFlags(cmd *cobra.Command, lifetimeUsage string) {
	l.family.addFlag(cmd)
	parsedFlag(cmd, &l.lifetime, "expires-in", lifetimeUsage, parseLifetime)
	cmd.Flags().StringVar(&l.binding.Audience, "audience", "", "the `NAME` that a link after CHAIN addresses (default "+paymentAudience+", or "+checkoutAudience+" for a checkout)")
	cmd.Flags().StringVar(&l.binding.Nonce, "nonce", "", "the nonce of a link after CHAIN (default random)")
}

func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := time.ParseDuration(text)
	if err != nil || lifetime <= 0 {
		return 0, errors.New("it must be a positive duration, such as 15m or 72h")
	}
	return lifetime, nil
}

// begin reads the chain, if there is one, and the key: by default the wallet's for a root, and else the agent's.
func (l *linking) begin(cmd *cobra.Command, args []string) (err error) {
	if len(args) == 0 {
		return cmp.Or(refuseFlags(cmd, "a mandate with no CHAIN", "audience", "nonce"), l.readKey(cmd, "wallet.jwk"))
	}
	if l.chain, err = readToken(cmd, args[0]); err != nil {
		return err
	}
	return l.readKey(cmd, "agent.jwk")
}

func (l *linking) expiry() time.Time {
	if l.lifetime == 0 {
		return time.Time{}
	}
	return l.at.Add(l.lifetime)
}

func (l *linking) extend(content mandate.Content) (minted, error) {
	audience := paymentAudience
	if l.family == checkoutFamily {
		audience = checkoutAudience
	}
	binding := sdjwt.Binding{IssuedAt: l.at, Audience: cmp.Or(l.binding.Audience, audience), Nonce: cmp.Or(l.binding.Nonce, rand.Text())}
	token, err := mint.Extend(l.chain, l.key, content, binding)
	if err != nil {
		return minted{}, err
	}
	identity := mandate.Identify(token)
	return minted{Token: token, ID: identity.IDs[0], References: identity.References}, nil
}
