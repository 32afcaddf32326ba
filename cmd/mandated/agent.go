package main

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/mint"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// agentTimeout leaves a merchant its time for a checkout.
const agentTimeout = 20 * time.Second

type agentOptions struct {
	service connection
	tools   agenttools.Config
}

func newAgent() *cobra.Command {
	o := agentOptions{tools: agenttools.Config{Signer: agenttools.Signer{MerchantAudience: checkoutAudience}}}
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Give a model three payment tools, as an MCP server on standard input and output",
		Long: `Serve quote_payment, pay_quote and payment_status to an MCP client, which starts this command.
The model passes only ids: the merchant sets the price, the user confirms it in the client,
and the mandate limits it. Logs go to standard error.

With the sandbox running, only --mandate is needed. Its merchant is "` + sandbox.ShopID + `", with the cart "` + sandbox.ShopCart + `".`,
		Example: `  mandated agent --mandate open.txt
  mandated agent --server https://cp.example --account household --agent-key agent.jwk --mandate open.txt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.addFlags(cmd)
	return cmd
}

func (o *agentOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.String("mandate", "", "`FILE` of the user's open Payment Mandate (required)")
	flags.String("checkout-mandate", "", "`FILE` of an open Checkout Mandate, to close for each cart")
	flags.String("agent-key", "", "`FILE` of the private JWK that the mandates name")
	flags.StringVar(&o.tools.Account, "account", "", "the `ID` of the account that pays")
	flags.StringVar(&o.tools.Instrument, "instrument", "", "the `ID` of what pays (default the account's first that the mandate allows)")
	parsedFlag(cmd, &o.tools.Signer.PISP, "pisp", "who initiates the payments, if the mandate asks: legal `NAME`,BRAND,DOMAIN", mint.ParsePISP)
	listFlag(cmd, &o.tools.NoPromptBelow, "no-prompt-below", "pay less than this `MONEY` to a payee paid before without asking", parsePayable)
	flags.BoolVar(&o.tools.Unattended, "unattended", false, "never ask: the signed mandate is the consent")
	parsedFlag(cmd, &o.tools.PromptTimeout, "prompt-timeout", "the `DURATION` that the user has to answer (default 5m)", parseLifetime)
	flags.StringVar(&o.tools.Signer.Audience, "audience", paymentAudience, "the service's `NAME`")
	o.service.addFlags(cmd)
	o.service.timeout, flags.Lookup("timeout").DefValue = agentTimeout, agentTimeout.String()
	cmd.MarkFlagsMutuallyExclusive("unattended", "no-prompt-below")
}

func (o *agentOptions) run(cmd *cobra.Command) error {
	if err := o.readFiles(cmd); err != nil {
		return err
	}
	if err := o.connect(cmd); err != nil {
		return err
	}
	o.tools.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	server, err := agenttools.NewServer(o.tools)
	if err != nil {
		return misuse{err}
	}
	if err := server.Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil { // a signal is a normal end
		return err
	}
	return nil
}

func (o *agentOptions) readFiles(cmd *cobra.Command) (err error) {
	for _, flag := range []string{"mandate", "checkout-mandate", "agent-key", "api-key-file"} {
		if cmd.Flag(flag).Value.String() == "-" {
			return misusef("--%s needs a file, since standard input carries MCP", flag)
		}
	}
	if !cmd.Flags().Changed("mandate") {
		return misusef("--mandate is required: 'mandated mint open' signs one")
	}
	signer := &o.tools.Signer
	signer.Key, err = readKeyFile(cmd, "agent-key", "agent.jwk", keyfile.Private)
	return cmp.Or(err, readFlagToken(cmd, "mandate", &signer.Mandate), readFlagToken(cmd, "checkout-mandate", &signer.CheckoutMandate))
}

func (o *agentOptions) connect(cmd *cobra.Command) error {
	s, err := o.service.open(cmd, api.Agent)
	if err != nil {
		return err
	}
	if o.tools.Service = s.Client; s.sandbox != "" {
		o.tools.Account = cmp.Or(o.tools.Account, sandbox.Account)
	}
	if o.tools.Account == "" {
		return misusef("--account is required, except with the sandbox")
	}
	return nil
}
