package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/terminal"
	"github.com/mandated-ap2/mandated/mandate"
)

// A sheet lays out a reply in columns. No text in it can steer a terminal.
type sheet struct{ *tabwriter.Writer }

// report prints a reply as JSON, or for a person.
func report[Reply any](cmd *cobra.Command, asJSON bool, reply Reply, show func(*sheet, Reply)) error {
	if asJSON {
		return printJSON(cmd, reply)
	}
	out := &sheet{tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)}
	show(out, reply)
	return out.Flush()
}

func printJSON(cmd *cobra.Command, value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.SafeLines(string(text)))
	return err
}

// safe makes text from a token or a server fit to print, on one line.
func safe(text string) string { return terminal.Safe(text) }

func (s *sheet) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(safe(cell), "-")
	}
	fmt.Fprintln(s, strings.Join(cells, "\t"))
}

// field prints a row, unless there is no value.
func (s *sheet) field(name string, values ...string) {
	if value := strings.Join(values, ", "); value != "" {
		s.row(name, value)
	}
}

func (s *sheet) gap() { fmt.Fprintln(s) }

// more says how to get a list's next page, if it has one.
func (s *sheet) more(cursor *string) {
	if cursor != nil {
		s.gap()
		s.row("For more, add --cursor " + *cursor)
	}
}

// moment is blank for a time that is not set.
func moment(t *time.Time) string {
	if t == nil || t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// asMoney is blank for a record that has no amount.
func asMoney(minor int64, currency string) string {
	if currency == "" {
		return ""
	}
	return mandate.Amount{Minor: minor, Currency: currency}.String()
}

func orBlank[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
