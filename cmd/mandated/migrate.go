package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/migrations"
)

const maxShards = 64_000 // Citus's own limit

type migrateOptions struct {
	databaseURL string
	distribute  bool
	shards      int
}

func newMigrate() *cobra.Command {
	var o migrateOptions
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring a database's schema up to date, or shard it over Citus",
		Long: `Apply the migrations that a database lacks, as 'mandated serve' does when it starts.

--distribute then shards the ledger by account, with its data, over the workers of a Citus
cluster. Payments wait while it copies. Run it again after you add a worker.`,
		Example: `  mandated migrate --database-url postgres://owner@db/mandated
  mandated migrate --database-url postgres://owner@coordinator/mandated --distribute`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.databaseURL, "database-url", "", "`URL` of the PostgreSQL, or of Citus's coordinator (or MANDATED_DATABASE_URL)")
	flags.BoolVar(&o.distribute, "distribute", false, "shard the ledger over Citus's workers")
	flags.IntVar(&o.shards, "shards", 0, "`number` of shards, which bounds the number of workers (default: two for each worker)")
	return cmd
}

func (o *migrateOptions) run(cmd *cobra.Command) error {
	switch err := flagsFromEnv(cmd.Flags()); {
	case err != nil:
		return err
	case o.databaseURL == "":
		return misusef("--database-url is required: the embedded database is migrated when it starts")
	case cmd.Flags().Changed("shards") && (o.shards < 1 || o.shards > maxShards):
		return misusef("--shards must be from 1 to %d, not %d", maxShards, o.shards)
	}
	pool, err := postgres.Connect(cmd.Context(), o.databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := replica.Migrate(cmd.Context(), pool); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "The schema is up to date.")
	if !o.distribute {
		return nil
	}
	if err := migrations.Distribute(cmd.Context(), pool, o.shards); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "The ledger is sharded by account.")
	return nil
}
