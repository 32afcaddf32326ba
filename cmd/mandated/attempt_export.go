package main

import (
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
)

func newAttemptExport() *cobra.Command {
	var service connection
	var q api.ExportQuery
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print every attempt that the filters select, as CSV or JSON Lines",
		Long: `Print every attempt that the filters select, newest first.
If the export is cut off, its last line starts with INCOMPLETE, and the exit status is 1.`,
		Example: "  mandated attempt export --from 2027-03-01 --to 2027-04-01 > march.csv",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if q.Format != api.CSV && q.Format != api.JSONLines {
				return misusef("--format is %q, and must be csv or jsonl", q.Format)
			}
			s, err := service.open(cmd, api.Admin)
			if err != nil {
				return err
			}
			return s.ExportAttempts(s.ctx, q, cmd.OutOrStdout())
		},
	}
	service.addFlags(cmd)
	cmd.Flags().Lookup("timeout").Hidden = true // an export is sent once
	cmd.Flags().StringVar(&q.Format, "format", api.CSV, "csv or jsonl")
	return withAttemptFilters(cmd, &q.AttemptQuery)
}
