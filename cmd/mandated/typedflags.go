package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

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

// parseMoney reads "EUR 38.20" or "38.20 EUR".
func parseMoney(text string) (mandate.Amount, error) {
	words := strings.Fields(text)
	if len(words) != 2 {
		return mandate.Amount{}, misusef(`%q is not money: write a currency and an amount, such as "EUR 38.20"`, text)
	}
	currency, major := words[0], words[1]
	if unicode.IsLetter(rune(major[0])) {
		currency, major = major, currency
	}
	amount, err := mandate.ParseAmount(major, strings.ToUpper(currency))
	if err != nil {
		return mandate.Amount{}, misusef("%q is not money: %w", text, err)
	}
	return amount, nil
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

// refuseFlags keeps flags that mean nothing for the subject from being ignored.
func refuseFlags(cmd *cobra.Command, subject string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return misusef("--%s does not apply to %s", names[i], subject)
	}
	return nil
}
