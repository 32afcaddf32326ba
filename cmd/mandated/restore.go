package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/backup"
)

type restoreOptions struct {
	to    backup.Place
	moved bool
}

func newRestore() *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup into a new data folder, paused",
		Long: `Restore a backup into a new data folder: into its embedded database, or with
--database-url into an empty database of your own. Nothing is overwritten.

The ledger has forgotten all that came after the backup. So it starts paused, each
attempt that held money is unknown, and admins' API keys other than admin.key are deleted.

To move a service, stop it, back it up, and restore with --moved: it starts paused,
and is otherwise as it was. Never start the old one again.`,
		Example: `  mandated restore monday.zip --data-dir /var/lib/mandated
  mandated restore last.zip --moved --data-dir new --database-url postgres://mandated@db/mandated`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&o.to.DataDir, "data-dir", "", "a new or empty `folder` (default: your state folder)")
	cmd.Flags().StringVar(&o.to.DatabaseURL, "database-url", "", "`URL` of an empty database in your own PostgreSQL")
	cmd.Flags().BoolVar(&o.moved, "moved", false, "the service stopped before the backup, and has not run since")
	return cmd
}

func (o *restoreOptions) run(cmd *cobra.Command, file string) error {
	moved := o.moved // only as typed: a variable left over from a move must not vouch for another restore
	if err := completePlace(cmd, &o.to, file); err != nil {
		return err
	}
	restored, err := backup.Restore(cmd.Context(), file, o.to, moved)
	if err != nil {
		return err
	}
	if err := report(cmd, false, restored, showRestored); err != nil {
		return err
	}
	return o.advise(cmd, restored, moved)
}

func showRestored(out *sheet, r *backup.Restored) {
	out.row("Restored, and paused.")
	showManifest(out, &r.Manifest)
	out.field("Admin keys deleted", r.RemovedKeys...)
	out.gap()
	if len(r.Holds) == 0 {
		out.row("No attempt held money at the backup.")
		return
	}
	out.row("HELD AS", "ATTEMPTS", "AMOUNT", "OLDEST")
	for _, hold := range r.Holds {
		out.row(hold.State, strconv.FormatInt(hold.Attempts, 10), asMoney(hold.Minor, hold.Currency), moment(&hold.Oldest))
	}
}

const adviceAfterMove = `
Never start the old service again: two ledgers would each allow the whole budget.
  export MANDATED_DATA_DIR=%[1]s
  mandated serve%[2]s
  mandated check
  mandated resume
`

const adviceAfterLoss = `
The ledger knows nothing of what happened after %[3]s, and each attempt
that held money is now unknown. Before you resume:

1. Make sure that the old service is stopped for good. Start this one, and check it:
     export MANDATED_DATA_DIR=%[1]s
     mandated serve%[2]s
     mandated check
2. Repeat each later revocation, freeze, limit, and change to an API key, party, account or webhook.
   A signing key that you withdrew since is in use again, until you withdraw it again:
     mandated signing-key list
3. Match each processor's settlement file, and resolve what is left:
     mandated reconcile FILE --processor ID --unit major --from %[4]s --to %[5]s --apply
     mandated attempt list --state unknown
     mandated attempt resolve ID --outcome succeeded|failed --note TEXT
4. Each row that is missing_in_ledger is a payment that no budget counts, and whose purchase
   could be paid again. Revoke its mandate or, until you know which that is, freeze its account:
     mandated mandate revoke ID
     mandated account freeze ACCOUNT
5. mandated resume
`

func (o *restoreOptions) advise(cmd *cobra.Command, r *backup.Restored, moved bool) error {
	advice, database := adviceAfterLoss, ""
	if moved {
		advice = adviceAfterMove
	}
	if o.to.DatabaseURL != "" {
		database = " --database-url URL" // the real one may hold a password
	}
	folder := "'" + strings.ReplaceAll(safe(o.to.DataDir), "'", `'\''`) + "'"
	from, to := r.OpenSince().UTC(), time.Now().UTC().AddDate(0, 0, 1)
	_, err := fmt.Fprintf(cmd.OutOrStdout(), advice, folder, database, moment(&r.TakenAt), from.Format(time.DateOnly), to.Format(time.DateOnly))
	return err
}
