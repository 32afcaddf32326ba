package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/bench"
)

func newBench() *cobra.Command {
	var config bench.Config
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench [PART...]",
		Short: "Measure this machine and database",
		Long: `Measure mandated beside two baselines from the same run: bare ES256 checks, and the recipe,
which does the database work alone with one serializable transaction for each request.

The parts are ` + strings.Join(bench.Parts(), ", ") + `; by default all.
Each mints its load beforehand, works in a scratch schema, and checks the ledger afterwards.`,
		Example: `  mandated bench
  mandated bench present purchase --database-url postgres://mandated@db/scratch
  mandated bench history --history 2000000`,
		ValidArgs: bench.Parts(),
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, parts []string) (err error) {
			if slices.Min([]int{config.Requests, config.Rounds, config.Clients, config.Accounts, config.History}) < 1 {
				return misusef("--requests, --rounds, --clients, --accounts and --history must be at least 1")
			}
			if config.Parts = parts; len(parts) == 0 {
				config.Parts = bench.Parts()
			}
			config.Report = func(f bench.Figure) { printFigure(cmd.OutOrStdout(), f, asJSON) }
			if config.Program, err = os.Executable(); err != nil {
				return err
			}
			return bench.Run(cmd.Context(), config)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.DatabaseURL, "database-url", "", "`URL` of a PostgreSQL to measure (default: an embedded one)")
	flags.IntVar(&config.Requests, "requests", 10_000, "requests in each round")
	flags.IntVar(&config.Rounds, "rounds", 3, "rounds, of which the median counts")
	flags.IntVar(&config.Clients, "clients", 64, "requests under way at once")
	flags.IntVar(&config.Accounts, "accounts", 1000, "accounts that share the load")
	flags.IntVar(&config.History, "history", 100_000, "attempts that the part history stores")
	flags.IntVar(&config.Shards, "shards", 0, "on a Citus coordinator, spread the ledger over this `number` of shards")
	flags.BoolVar(&asJSON, "json", false, "print each figure as a line of JSON")
	return cmd
}

func printFigure(out io.Writer, f bench.Figure, asJSON bool) {
	line := fmt.Sprintf("%-50s %9.1f %-5s", f.Name, f.Value, f.Unit)
	if f.Baseline != "" {
		line += fmt.Sprintf(" %5.2f× %s", f.Ratio, f.Baseline)
	}
	if text, err := json.Marshal(f); asJSON && err == nil {
		line = string(text)
	}
	fmt.Fprintln(out, strings.TrimSpace(line))
}
