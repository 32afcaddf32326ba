// Command mandated is an AP2 credential provider.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx))
}

// run returns 0, 1 if the command failed, 2 if it was misused, or 3 if its outcome is unknown.
func run(ctx context.Context) int {
	root := newRoot()
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()) // cobra checks these only after this hook
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errUnknownOutcome) {
		return 3
	}
	if _, reported := errors.AsType[silentExit](err); reported {
		return 1
	}
	fmt.Fprintln(os.Stderr, "mandated:", terminal.SafeLines(err.Error()))
	if _, misused := errors.AsType[misuse](err); misused || !started {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

// A misuse is an error in what the user typed.
type misuse struct{ error }

func misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// A silentExit ends with status 1 a command that has already reported why.
type silentExit struct{}

func (silentExit) Error() string { return "exit status 1" }

func init() { cobra.EnableCommandSorting = false } // the help lists commands in the order of their use

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "mandated",
		Short:         "An AP2 credential provider: it decides whether an agent's payment may go ahead",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Run a service:", newServe(), newMigrate(), newBackup(), newRestore())
	addGroup(root, "Set it up:", newParty(), newAccount(), newKey(), newSigningKey(), newWebhook())
	addGroup(root, "Pay through it:", newAgent(), newPresent(), newRedeem(), newReceipt(), newRefund())
	addGroup(root, "Look and step in:", newAttempt(), newMandate(), newPurchase(), newException(),
		newPause("pause", "Stop all new payments, at once", true), newPause("resume", "End a pause", false))
	addGroup(root, "Check and prove:", newCheck(), newReconcile(), newAudit(), newEvidence())
	addGroup(root, "Without a service:", newDemo(), newKeygen(), newMint(), newInspect(), newVerify(), newBench())
	root.AddCommand(newVersion())
	return root
}

// addGroup adds commands under a heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
