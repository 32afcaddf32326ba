package main

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

type checkOptions struct {
	service     connection
	databaseURL string
	asJSON      bool
}

func newCheck() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Recompute every counter from the attempts and events, and name each difference",
		Long: `Recompute every counter from the attempts, and every attempt from the events.
It only reads, and payments may go on. The exit status is 1 if anything differs.`,
		Example: `  mandated check
  mandated check --database-url postgres://auditor@db/mandated`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.service.addFlags(cmd)
	cmd.Flags().Lookup("timeout").Hidden = true // a check is sent once
	cmd.Flags().StringVar(&o.databaseURL, "database-url", "", "read the PostgreSQL at this `URL`, and call no service")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print each difference, and then the totals, as a line of JSON")
	cmd.MarkFlagsMutuallyExclusive("database-url", "server")
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command) error {
	var last api.CheckUpdate
	err := o.check(cmd, func(update api.CheckUpdate) error {
		last = update
		return o.show(cmd, update)
	})
	if err == nil && last.Differences > 0 {
		return silentExit{}
	}
	return err
}

func (o *checkOptions) check(cmd *cobra.Command, report func(api.CheckUpdate) error) error {
	if !cmd.Flags().Changed("database-url") {
		s, err := o.service.open(cmd, api.Admin)
		if err != nil {
			return err
		}
		return s.Check(s.ctx, report)
	}
	if o.databaseURL == "" {
		return misusef("--database-url is empty")
	}
	pool, err := postgres.Connect(cmd.Context(), o.databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	return verifier.CheckDatabase(cmd.Context(), pool, report)
}

func (o *checkOptions) show(cmd *cobra.Command, u api.CheckUpdate) (err error) {
	switch out, d := cmd.OutOrStdout(), u.Difference; {
	case d == nil && !u.Done:
		_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Checked %d of %d events\n", u.Events, u.TotalEvents)
	case o.asJSON:
		err = json.MarshalEncode(jsontext.NewEncoder(out), &u)
	case u.Done:
		_, err = fmt.Fprintf(out, "Accounts: %d, events: %d, differences: %d\n", u.Accounts, u.Events, u.Differences)
	default:
		_, err = fmt.Fprintln(out, safe(fmt.Sprintf("%q, %s: %s is %s, and should be %s", d.Account, d.Subject, d.Field, d.Stored, d.Expected)))
	}
	return err
}
