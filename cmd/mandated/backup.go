package main

import (
	"log/slog"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/backup"
	"github.com/mandated-ap2/mandated/internal/postgres"
)

func newBackup() *cobra.Command {
	var from backup.Place
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the ledger and the keys to a new file",
		Long: `Write the ledger, as of one moment, and the data folder's keys to a new file.
Run it on the service's machine, as its user or as root. The service may be running.
The file is not encrypted, and holds private keys and instruments' credentials.`,
		Example: `  mandated backup /backups/monday.zip
  mandated backup monday.zip --data-dir /var/lib/mandated`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := completePlace(cmd, &from, args[0]); err != nil {
				return err
			}
			taken, err := backup.Take(cmd.Context(), from, args[0])
			if err != nil {
				return err
			}
			return report(cmd, false, taken, showTaken)
		},
	}
	cmd.Flags().StringVar(&from.DataDir, "data-dir", "", "the service's data `folder` (default: your state folder)")
	cmd.Flags().StringVar(&from.DatabaseURL, "database-url", "", "`URL` of the service's PostgreSQL, if it is not the embedded one")
	return cmd
}

// completePlace finds the data folder and the database as serve does.
func completePlace(cmd *cobra.Command, place *backup.Place, file string) (err error) {
	switch {
	case file == "" || file == "-":
		return misusef("a backup is a file with a name, and cannot be piped")
	case cmd.Flags().Changed("database-url") && place.DatabaseURL == "":
		return misusef("--database-url is empty")
	}
	if err := flagsFromEnv(cmd.Flags()); err != nil {
		return err
	}
	place.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if place.DataDir == "" {
		place.DataDir, err = postgres.DefaultDataDir()
	}
	return err
}

func showTaken(out *sheet, taken *backup.Taken) {
	showManifest(out, &taken.Manifest)
	out.field("Left out", taken.LeftOut...)
}

func showManifest(out *sheet, m *backup.Manifest) {
	out.field("Backup taken at", moment(&m.TakenAt))
	out.field("Attempts", strconv.FormatInt(m.Rows("attempts"), 10))
	out.field("Events", strconv.FormatInt(m.Rows("events"), 10))
	out.field("Key files", m.Keys...)
}
