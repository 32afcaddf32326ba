package main

import (
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
)

func newRefund() *cobra.Command {
	var refund api.RefundReport
	var amount string
	cmd := online[api.Attempt]{
		use: "refund PAYMENT_ID", short: "Record that money went back for a payment",
		long:    "Record that money went back for a payment. This moves no money, and refills no budget.",
		example: `  mandated refund pi_123 --id re_456 --amount "EUR 12.00"`,
		role:    api.Processor, show: showAttemptFacts,
		call: func(s *session) (_ api.Attempt, err error) {
			if refund.Amount, err = parseMoney(amount); err != nil {
				return api.Attempt{}, misuse{err}
			}
			refund.PaymentID = s.args[0]
			return s.RecordRefund(s.ctx, refund)
		},
	}.command()
	flags := cmd.Flags()
	flags.StringVar(&refund.RefundID, "id", "", "the processor's `id` of the refund")
	flags.StringVar(&amount, "amount", "", "the `MONEY` that went back")
	flags.StringVar(&refund.AttemptID, "attempt", "", "the attempt's `id`, if several have this payment id")
	flags.StringVar(&refund.Note, "note", "", "why, for the history")
	cmd.MarkFlagsOneRequired("id")
	cmd.MarkFlagsOneRequired("amount")
	return cmd
}
