package main

import (
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/demo"
)

func newDemo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Play a week of grocery shopping against a throwaway service",
		Long: `Start a throwaway service and play a week of grocery shopping over HTTP: one payment
settles, one is held, resent, declined and released, and one is refused.

The service and its data are removed at the end, or on Ctrl-C.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			err := demo.Run(cmd.Context(), cmd.OutOrStdout(), log)
			if err != nil && cmd.Context().Err() != nil {
				return errors.New("the demo was interrupted")
			}
			return err
		},
	}
}
