package main

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newException() *cobra.Command {
	closing := endCommand("exception", "close", "Record how an exception was dealt with",
		func(c *client.Client, ctx context.Context, id string, note api.Note) (api.Exception, error) {
			return c.CloseException(ctx, id, api.Closing(note))
		},
		func(out *sheet, e api.Exception) { showExceptions(out, api.Exceptions{Exceptions: []api.Exception{e}}) })
	closing.MarkFlagsOneRequired("note")
	return commandGroup("exception", "See what needs a person, and close it", newExceptionList(), closing)
}

func newExceptionList() *cobra.Command {
	var q api.ExceptionQuery
	var all bool
	cmd := listCommand("exception", &q, &q.Page, func(c *client.Client, ctx context.Context, q api.ExceptionQuery) (api.Exceptions, error) {
		if !all {
			q.Open = new(true)
		}
		return c.Exceptions(ctx, q)
	}, showExceptions)
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "closed ones too")
	flags.StringVar(&q.Kind, "kind", "", "only of this kind, such as double_charge")
	flags.StringVar(&q.AttemptID, "attempt", "", "only about the attempt with this `id`")
	flags.StringVar(&q.Reference, "reference", "", "only about this reference")
	return cmd
}

func showExceptions(out *sheet, page api.Exceptions) {
	out.row("EXCEPTION", "AT", "KIND", "OPEN", "ABOUT", "DETAIL")
	for _, e := range page.Exceptions {
		out.row(e.ID, moment(&e.At), e.Kind, strconv.FormatBool(e.Open), cmp.Or(e.AttemptID, e.Reference), e.Detail)
	}
	out.more(page.Next)
}
