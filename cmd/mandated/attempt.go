package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newAttempt() *cobra.Command {
	return commandGroup("attempt", "Look up payments, by id or reference, and end those that are stuck",
		getCommand("attempt", (*client.Client).Attempt, showAttempt),
		newAttemptList(),
		newAttemptExport(),
		historyCommand("attempt", (*client.Client).AttemptHistory),
		endCommand("attempt", "cancel", "Release an attempt that nobody can have charged", (*client.Client).Cancel, showAttempt),
		newAttemptResolve(),
		newAttemptReview("approve", "Let a payment to a new payee go ahead", true),
		newAttemptReview("deny", "Cancel a payment that waits for review", false),
	)
}

func newAttemptList() *cobra.Command {
	var q api.AttemptQuery
	cmd := listCommand("attempt", &q, &q.Page, (*client.Client).Attempts, func(out *sheet, page api.Attempts) {
		showAttemptTable(out, page.Attempts)
		out.more(page.Next)
	})
	return withAttemptFilters(cmd, &q)
}

func withAttemptFilters(cmd *cobra.Command, q *api.AttemptQuery) *cobra.Command {
	flags, formats := cmd.Flags(), []string{time.RFC3339, time.DateOnly}
	flags.StringVar(&q.Account, "account", "", "only this account's")
	flags.StringVar(&q.MandateID, "mandate", "", "only under the open mandate with this `id`")
	flags.StringVar(&q.TransactionID, "transaction-id", "", "only this purchase's")
	flags.StringVar(&q.PayeeID, "payee", "", "only to the payee with this `id`")
	flags.StringVar(&q.State, "state", "", "only in this state, such as unknown")
	flags.StringVar(&q.PaymentID, "payment-id", "", "only with this processor's payment `id`")
	flags.TimeVar(&q.From, "from", time.Time{}, formats, "only from this RFC 3339 time, or date in UTC")
	flags.TimeVar(&q.To, "to", time.Time{}, formats, "only up to this RFC 3339 time, or the start of this date")
	return cmd
}

func newAttemptResolve() *cobra.Command {
	var r api.Resolution
	cmd := online[api.Attempt]{
		use: "resolve ID", short: "Say what came of a submitted or unknown attempt that has no receipt",
		example: `  mandated attempt resolve ID --outcome succeeded --payment-id pi_123 --note 'In the settlement report'
  mandated attempt resolve ID --outcome failed --note 'The provider has no such charge'`,
		role: api.Admin, show: showAttempt,
		call: func(s *session) (api.Attempt, error) { return s.Resolve(s.ctx, s.args[0], r) },
	}.command()
	flags := cmd.Flags()
	flags.StringVar(&r.Outcome, "outcome", "", "succeeded or failed")
	flags.StringVar(&r.Note, "note", "", "how you know, for the history")
	flags.StringVar(&r.PaymentID, "payment-id", "", "the processor's `id` of the payment; a success needs it")
	flags.StringVar(&r.PSPConfirmationID, "psp-confirmation-id", "", "the provider's confirmation")
	flags.StringVar(&r.NetworkConfirmationID, "network-confirmation-id", "", "the network's confirmation")
	flags.StringVar(&r.Error, "error", "", "a failure's error `code`")
	flags.StringVar(&r.ErrorDescription, "error-description", "", "that error in words")
	flags.StringVar(&r.DeclineCode, "decline-code", "", "the rail's decline `code`")
	cmd.MarkFlagsOneRequired("outcome")
	cmd.MarkFlagsOneRequired("note")
	return cmd
}

// showAttempt adds what the agent is told to the facts.
func showAttempt(out *sheet, a api.Attempt) {
	showAttemptFacts(out, a)
	out.field("Next action", string(a.NextAction))
	out.field("Advice", a.Advice)
}

func showAttemptFacts(out *sheet, a api.Attempt) {
	out.field("Attempt", a.ID)
	out.field("State", a.State)
	out.field("Amount", asMoney(a.Amount.Minor, a.Amount.Currency))
	out.field("Payee", cmp.Or(a.Payee.ID, a.Payee.Name))
	out.field("Account", a.Account)
	out.field("Instrument", a.Instrument.ID)
	out.field("Created", moment(&a.CreatedAt))
	out.field("Mandates", a.MandateIDs...)
	out.field("Transaction", a.TransactionID)
	out.field("Reference", a.Reference)
	out.field("Processor", a.Processor)
	out.field("Payment", a.PaymentID)
	out.field("Reason", a.Reason)
	out.field("Error", a.Error)
	out.field("Description", a.ErrorDescription)
	out.field("Decline code", a.DeclineCode)
	for _, refund := range a.Refunds {
		out.field("Refund", refund.Amount.String()+" ("+refund.RefundID+")")
	}
}

func showAttemptTable(out *sheet, attempts []api.Attempt) {
	out.row("ATTEMPT", "CREATED", "STATE", "AMOUNT", "PAYEE", "ACCOUNT", "REASON")
	for _, a := range attempts {
		out.row(a.ID, moment(&a.CreatedAt), a.State, asMoney(a.Amount.Minor, a.Amount.Currency), cmp.Or(a.Payee.ID, a.Payee.Name), a.Account, a.Reason)
	}
}
