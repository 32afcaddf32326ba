package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/mandate"
)

// parsedFlag declares a flag that parse reads. It may be given once, so that no limit silently replaces another.
func parsedFlag[T any](cmd *cobra.Command, into *T, name, usage string, parse func(string) (T, error)) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if cmd.Flags().Changed(name) {
			return errors.New("it may be given only once")
		}
		*into, err = parse(text)
		return err
	})
}

// listFlag declares a flag that may be repeated.
func listFlag[T any](cmd *cobra.Command, into *[]T, name, usage string, parse func(string) (T, error)) {
	cmd.Flags().Func(name, usage+" (repeatable)", func(text string) error {
		value, err := parse(text)
		*into = append(*into, value)
		return err
	})
}

// choiceFlag declares a flag that takes one of choices, in any case, and completes them.
func choiceFlag[T ~string](cmd *cobra.Command, into *T, name, usage string, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	usage += ": " + strings.Join(names, ", ")
	if *into != "" {
		usage += fmt.Sprintf(" (default %s)", *into)
	}
	parsedFlag(cmd, into, name, usage, func(text string) (T, error) {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, text) })
		if i < 0 {
			return "", fmt.Errorf("it must be one of %s", strings.Join(names, ", "))
		}
		return choices[i], nil
	})
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// parsePayable is parseMoney for an amount that must not be zero.
func parsePayable(text string) (mandate.Amount, error) {
	amount, err := parseMoney(text)
	if err != nil {
		return amount, err
	}
	return amount, amount.Validate()
}

func parseInstant(text string) (time.Time, error) {
	date, err := mandate.ParseDate(text)
	return date.Time, err
}

// readKeyFile parses the file that a flag names or, with no such flag, the sandbox's file.
func readKeyFile[T any](cmd *cobra.Command, flag, sandboxFile string, parse func([]byte) (T, error)) (value T, err error) {
	path := cmd.Flag(flag).Value.String()
	if !cmd.Flags().Changed(flag) {
		var found bool
		if path, found = sandbox.File(sandboxFile); !found {
			return value, misusef("--%s is required, unless 'mandated serve --sandbox' has made a %s", flag, sandboxFile)
		}
		cmd.PrintErrf("Using the sandbox's %s for --%s.\n", sandboxFile, flag)
	}
	text, err := readText(cmd, path)
	if err != nil {
		return value, err
	}
	if value, err = parse(text); err != nil {
		return value, misusef("--%s %s: %w", flag, path, err)
	}
	return value, nil
}

// readFlagToken reads the token in the file that a flag names, if the flag was given.
func readFlagToken(cmd *cobra.Command, flag string, into *string) (err error) {
	if cmd.Flags().Changed(flag) {
		*into, err = readToken(cmd, cmd.Flag(flag).Value.String())
	}
	return err
}

// refuseFlags keeps flags that mean nothing for the subject from being ignored.
func refuseFlags(cmd *cobra.Command, subject string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return misusef("--%s does not apply to %s", names[i], subject)
	}
	return nil
}
