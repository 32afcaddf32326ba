package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newMandate() *cobra.Command {
	var q api.MandateQuery
	list := listCommand("mandate", &q, &q.Page, (*client.Client).Mandates, showMandates)
	list.Example = "  mandated mandate list --account household"
	list.Flags().StringVar(&q.Account, "account", "", "whose mandates, unless your key names an account")
	return commandGroup("mandate", "See what is left of open mandates, and revoke them",
		getCommand("mandate", (*client.Client).Mandate, showMandate),
		list,
		historyCommand("mandate", (*client.Client).MandateHistory),
		endCommand("mandate", "revoke", "End a mandate and all that was delegated from it", (*client.Client).Revoke, showMandate),
	)
}

func showMandate(out *sheet, m api.Mandate) {
	out.field("Mandate", m.ID)
	out.field("Account", m.Account)
	out.field("Revoked", strconv.FormatBool(m.Revoked))
	out.field("Expires", moment(m.ExpiresAt))
	if b := m.Budget; b != nil {
		out.field("Budget", asMoney(b.Max, b.Currency))
		out.field("Spent", asMoney(b.Settled, b.Currency))
		out.field("Held", asMoney(b.Reserved, b.Currency))
		out.field("Left", asMoney(b.Remaining, b.Currency))
	}
	out.field("Uses", usesOf(m))
	out.field("Next use", moment(m.NextAllowedAt))
}

func showMandates(out *sheet, page api.Mandates) {
	out.row("MANDATE", "SPENT", "HELD", "LEFT", "USES", "REVOKED", "EXPIRES")
	for _, m := range page.Mandates {
		b := cmp.Or(m.Budget, new(api.Budget))
		out.row(m.ID, asMoney(b.Settled, b.Currency), asMoney(b.Reserved, b.Currency), asMoney(b.Remaining, b.Currency),
			usesOf(m), strconv.FormatBool(m.Revoked), moment(m.ExpiresAt))
	}
	out.more(page.Next)
}

func usesOf(m api.Mandate) string {
	if m.MaxUses == nil {
		return strconv.FormatInt(m.Uses, 10)
	}
	return fmt.Sprintf("%d of %d", m.Uses, *m.MaxUses)
}
