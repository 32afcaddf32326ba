package main

import (
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
)

func newPurchase() *cobra.Command {
	return online[api.Purchase]{
		use: "purchase ACCOUNT TRANSACTION_ID", short: "Show what came of a checkout, and each attempt to pay for it",
		example: `  mandated purchase household "$transaction_id"`,
		role:    api.Auditor,
		call:    func(s *session) (api.Purchase, error) { return s.Purchase(s.ctx, s.args[0], s.args[1]) },
		show: func(out *sheet, p api.Purchase) {
			out.field("Transaction", p.TransactionID)
			out.field("Outcome", p.Outcome)
			out.field("Order", orBlank(p.OrderID))
			out.gap()
			showAttemptTable(out, p.Attempts)
		},
	}.command()
}
