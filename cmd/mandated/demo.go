package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/demo"
	"github.com/mandated-ap2/mandated/internal/sandbox"
)

type demoOptions struct {
	serve  bool
	listen string
}

func newDemo() *cobra.Command {
	var o demoOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play a week of grocery shopping against a throwaway service",
		Long: `Start a throwaway service and play a week of grocery shopping over HTTP: one payment
settles, one is held, resent, declined and released, and one is refused.

With --serve, play a month of purchases on several accounts instead, print the console's
address and a key to sign in with, and keep serving.

The service and its data are removed at the end, or on Ctrl-C.`,
		Args: cobra.NoArgs,
		RunE: interruptible(o.run),
	}
	cmd.AddCommand(newDemoHotel())
	cmd.Flags().BoolVar(&o.serve, "serve", false, "play a month, and serve its console until interrupted")
	cmd.Flags().StringVar(&o.listen, "listen", demo.AnyPort, "loopback `address` for --serve; port 0 picks a free one")
	return cmd
}

func newDemoHotel() *cobra.Command {
	return &cobra.Command{
		Use:   "hotel",
		Short: "Play a hotel booking over MCP that times out, is tried again, and is charged once",
		Args:  cobra.NoArgs,
		RunE: interruptible(func(cmd *cobra.Command, log *slog.Logger) error {
			return demo.Hotel(cmd.Context(), cmd.OutOrStdout(), log)
		}),
	}
}

func interruptible(play func(*cobra.Command, *slog.Logger) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		err := play(cmd, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn})))
		if err != nil && cmd.Context().Err() != nil {
			return errors.New("the demo was interrupted")
		}
		return err
	}
}

func (o *demoOptions) run(cmd *cobra.Command, log *slog.Logger) error {
	switch {
	case !o.serve && cmd.Flags().Changed("listen"):
		return misusef("--listen needs --serve")
	case !o.serve:
		return demo.Run(cmd.Context(), cmd.OutOrStdout(), log)
	case sandbox.CheckListen(o.listen) != nil:
		return misusef("the demo listens only on loopback, such as 127.0.0.1:8404, and not on %q", o.listen)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Playing a month of purchases. Ctrl-C stops the service and removes its data.")
	return demo.Serve(cmd.Context(), o.listen, log, func(url, key string) {
		fmt.Fprintf(cmd.OutOrStdout(), "Console: %s/console\nKey:     %s\n", url, key)
	})
}
