package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/sandbox"
)

func (o *serveOptions) runSandbox(cmd *cobra.Command) error {
	if o.DatabaseURL != "" {
		return misuse{errors.New("the sandbox uses only its embedded database: leave out --database-url, and unset MANDATED_DATABASE_URL")}
	}
	if o.TLS != (replica.TLS{}) {
		return misusef("the sandbox speaks plain HTTP on loopback: leave out --tls-cert, --tls-key and --behind-tls-proxy, and unset their variables")
	}
	if !cmd.Flags().Changed("listen") {
		o.Listen = sandbox.DefaultListen
	}
	if err := sandbox.CheckListen(o.Listen); err != nil {
		return misuse{err}
	}
	return sandbox.In(o.DataDir).Run(cmd.Context(), o.Config, func(url string) { o.welcomeToSandbox(cmd.OutOrStdout(), url) })
}

func (o *serveOptions) welcomeToSandbox(out io.Writer, url string) {
	fmt.Fprintf(out, `The sandbox is listening on %s
Its keys are in %s
It has the account %q, with the instrument %q. No money moves.
The example merchant %q has the cart %q, for quotes.

In another shell, sign a mandate ('mandated mint --help') and present it ('mandated present --help').
`, url, sandbox.In(o.DataDir), sandbox.Account, fixtures.Card.ID, sandbox.ShopID, sandbox.ShopCart)
	if usual, _ := sandbox.DataDir(); usual != o.DataDir {
		fmt.Fprintf(out, "There, first set %s to %s\n", sandbox.DataDirVariable, o.DataDir)
	}
}
