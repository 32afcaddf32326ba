package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

const (
	adminKeyVariable = "MANDATED_ADMIN_KEY"
	defaultListen    = "127.0.0.1:8402"
)

type serveOptions struct {
	replica.Config
	logLevel slog.Level
	sandbox  bool
	proxies  []string
	stripe   stripe.Config
}

func newServe() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the credential provider",
		Long: `Run the credential provider, with an embedded PostgreSQL unless --database-url names your own.

Each flag can come from the environment too, such as MANDATED_LISTEN for --listen.
MANDATED_ADMIN_KEY (32 characters or more) is the admin's API key; without it,
the first start writes one to admin.key in the data folder.

--sandbox runs a trial service on ` + sandbox.DefaultListen + `, with a wallet, an agent, a merchant,
a processor and an account enrolled. The other commands find it and its keys. Its data is
in the data folder's "sandbox" folder: delete that to start afresh.`,
		Example: `  mandated serve
  mandated serve --sandbox
  mandated serve --listen :8443 --tls-cert fullchain.pem --tls-key key.pem
  mandated serve --database-url postgres://mandated@db/mandated --audience https://cp.example`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	o.addNetworkFlags(flags)
	flags.StringVar(&o.DataDir, "data-dir", "", "`folder` for the keys and the embedded database (default: your state folder)")
	flags.StringVar(&o.DatabaseURL, "database-url", "", "`URL` of your own PostgreSQL, which replicas share")
	flags.StringSliceVar(&o.Service.Audiences, "audience", []string{verifier.DefaultAudience}, "the `aud` by which agents address us; repeatable")
	flags.StringVar(&o.Service.Issuer, "issuer", "", "the `iss` of our receipts (default: the first audience)")
	flags.DurationVar(&o.Service.TokenTTL, "token-ttl", verifier.DefaultTokenTTL, "life of an unredeemed token")
	flags.DurationVar(&o.Service.ReceiptTimeout, "receipt-timeout", verifier.DefaultReceiptTimeout, "how long a redeemed attempt waits for its receipt before it is unknown")
	flags.DurationVar(&o.Service.MaxUnknownAge, "max-unknown-age", verifier.DefaultMaxUnknownAge, "how long an attempt may be unknown before it is an exception")
	flags.IntVar(&o.Rates.PerKey, "key-rate", httpapi.DefaultRate, "`calls` a second that one API key may make")
	flags.IntVar(&o.Rates.PerAddress, "address-rate", httpapi.DefaultRate, "`calls` a second that one address may make without a valid key")
	flags.BoolVar(&o.sandbox, "sandbox", false, "run a trial service on loopback, with a ready cast and data of its own")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error; info logs each request")
	o.addStripeFlags(flags)
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command) error {
	if err := o.complete(cmd); err != nil {
		return err
	}
	replica.LimitMemory()
	if o.sandbox {
		return o.runSandbox(cmd)
	}
	if sandbox.Folder(o.DataDir).Exists() {
		return misusef("%s is a sandbox's folder, whose trial keys a real service must not trust: choose another --data-dir", o.DataDir)
	}
	r, err := replica.Open(cmd.Context(), o.Config)
	if errors.Is(err, replica.ErrPlainHTTP) {
		return misuse{err}
	}
	if err != nil {
		return err
	}
	if err := replica.Beacon(o.DataDir).Light(cmd.Context(), r.URL); err != nil {
		return errors.Join(err, r.Close())
	}
	o.welcome(cmd.OutOrStdout(), r)
	return errors.Join(r.Serve(cmd.Context()), r.Close())
}

func (o *serveOptions) complete(cmd *cobra.Command) (err error) {
	if err := flagsFromEnv(cmd.Flags()); err != nil {
		return err
	}
	if min(o.Service.TokenTTL, o.Service.ReceiptTimeout, o.Service.MaxUnknownAge) <= 0 {
		return misuse{errors.New("--token-ttl, --receipt-timeout and --max-unknown-age must be longer than 0")}
	}
	if o.Rates.PerKey < 1 || o.Rates.PerAddress < 1 {
		return misusef("--key-rate and --address-rate must be at least 1, not %d and %d", o.Rates.PerKey, o.Rates.PerAddress)
	}
	o.Service.AdminKey = strings.TrimSpace(os.Getenv(adminKeyVariable))
	if n := len(o.Service.AdminKey); n > 0 && n < verifier.MinAdminKeyLength {
		return misusef("%s has %d characters, and needs at least %d", adminKeyVariable, n, verifier.MinAdminKeyLength)
	}
	if err := o.completeNetwork(cmd.Flags()); err != nil {
		return err
	}
	if err := o.completeStripe(); err != nil {
		return err
	}
	o.Service.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: o.logLevel}))
	if o.DataDir == "" {
		o.DataDir, err = postgres.DefaultDataDir()
	}
	return err
}

func (o *serveOptions) welcome(out io.Writer, r *replica.Replica) {
	adminKey := "from " + adminKeyVariable
	if o.Service.AdminKey == "" {
		adminKey = "in " + filepath.Join(o.DataDir, replica.AdminKeyFile)
	}
	fmt.Fprintf(out, `mandated is listening on %[1]s
The admin key is %[2]s

Next, enrol an issuer and a processor ('mandated party put') and an account
('mandated account put'), and make their API keys ('mandated key create').
%[1]s/openapi.yaml describes every call.
To try a payment first, use 'mandated serve --sandbox'.
`, r.URL, adminKey)
}
