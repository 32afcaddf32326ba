package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/inspect"
)

func newInspect() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE|-",
		Short: "Show what a mandate, checkout or receipt says, without verifying it",
		Long: `Show a chain, a checkout or a receipt as a tree: its disclosures, withheld digests, times,
amounts, ids and references.

Nothing is verified, so anyone could have written what it shows. Use 'mandated verify' for that.`,
		Example: `  mandated inspect payment.txt
  mandated inspect --json payment.txt | jq -r .references.sd_hash`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := readToken(cmd, args[0])
			if err != nil {
				return err
			}
			token, err := inspect.Read(text)
			if err != nil {
				return fmt.Errorf("%s: %w", fileName(args[0]), err)
			}
			return printResult(cmd, asJSON, token)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// printResult prints a value as JSON, or as the text that it has made safe for a terminal.
func printResult(cmd *cobra.Command, asJSON bool, result fmt.Stringer) error {
	if asJSON {
		return printJSON(cmd, result)
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), result)
	return err
}
