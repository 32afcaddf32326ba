package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// The shapes of the client's methods that several kinds of record share.
type (
	byID[Reply any]         func(*client.Client, context.Context, string) (Reply, error)
	byIDWith[In, Reply any] func(*client.Client, context.Context, string, In) (Reply, error)
	byQuery[In, Reply any]  func(*client.Client, context.Context, In) (Reply, error)
)

// commandGroup makes a command that only holds others, and refuses a word that is none of them.
func commandGroup(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func getCommand[Reply any](noun string, get byID[Reply], show func(*sheet, Reply)) *cobra.Command {
	return online[Reply]{
		use: "get ID", short: "Show one " + noun, example: fmt.Sprintf("  mandated %s get ID --json", noun), role: api.Admin, show: show,
		call: func(s *session) (Reply, error) { return get(s.Client, s.ctx, s.args[0]) },
	}.command()
}

// listCommand lists by a query, of which page is a part.
func listCommand[Query, Reply any](noun string, query *Query, page *api.Page, list byQuery[Query, Reply], show func(*sheet, Reply)) *cobra.Command {
	return paged(page, online[Reply]{
		use: "list", short: "List each " + noun, example: fmt.Sprintf("  mandated %s list --limit 10", noun), role: api.Admin, show: show,
		call: func(s *session) (Reply, error) { return list(s.Client, s.ctx, *query) },
	}.command())
}

func paged(page *api.Page, cmd *cobra.Command) *cobra.Command {
	page.Limit = cmd.Flags().Int("limit", 100, "most entries to show, up to 1000")
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "where an earlier page left off")
	return cmd
}

type deletion struct {
	Deleted string `json:"deleted"`
}

func deleteCommand(noun string, remove func(*client.Client, context.Context, string) error) *cobra.Command {
	return online[deletion]{
		use: "delete ID", short: "Delete one " + noun + "; its history stays", example: fmt.Sprintf("  mandated %s delete ID", noun), role: api.Admin,
		call: func(s *session) (deletion, error) { return deletion{s.args[0]}, remove(s.Client, s.ctx, s.args[0]) },
		show: func(out *sheet, d deletion) { out.field("Deleted", d.Deleted) },
	}.command()
}

// endCommand makes a command that ends a record, with a note for the history.
func endCommand[Reply any](noun, verb, short string, end byIDWith[api.Note, Reply], show func(*sheet, Reply)) *cobra.Command {
	var note api.Note
	cmd := online[Reply]{
		use: verb + " ID", short: short, example: fmt.Sprintf("  mandated %s %s ID --note 'The user asked'", noun, verb), role: api.Admin, show: show,
		call: func(s *session) (Reply, error) { return end(s.Client, s.ctx, s.args[0], note) },
	}.command()
	cmd.Flags().StringVar(&note.Note, "note", "", "why, for the history")
	return cmd
}

func historyCommand(noun string, history byIDWith[api.Page, api.Events]) *cobra.Command {
	var page api.Page
	return paged(&page, online[api.Events]{
		use: "history ID", short: "List the " + noun + "'s events, oldest first", example: fmt.Sprintf("  mandated %s history ID", noun), role: api.Auditor,
		call: func(s *session) (api.Events, error) { return history(s.Client, s.ctx, s.args[0], page) },
		show: showEvents,
	}.command())
}

func showEvents(out *sheet, page api.Events) {
	out.row("AT", "EVENT", "ACTOR", "AMOUNT", "ATTEMPT", "REASON", "NOTE")
	for _, e := range page.Events {
		out.row(moment(&e.At), e.Type, e.Actor, asMoney(e.Amount.Minor, e.Amount.Currency), orBlank(e.AttemptID), e.Reason, e.Note)
	}
	out.more(page.Next)
}

// A bodyFile is the --file flag: the whole request as JSON, in place of the flags for its members.
type bodyFile struct{ path string }

func (b *bodyFile) replaces(cmd *cobra.Command, flags ...string) {
	cmd.Flags().StringVar(&b.path, "file", "", "JSON `file` with the whole request, or - for standard input")
	for _, flag := range flags {
		cmd.MarkFlagsMutuallyExclusive("file", flag)
	}
}

func (b *bodyFile) read(cmd *cobra.Command, into any) error {
	if b.path == "" {
		return nil
	}
	return readJSON(cmd, b.path, into)
}
