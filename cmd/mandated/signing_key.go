package main

import (
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newSigningKey() *cobra.Command {
	var page api.Page
	rotate := endCommand("signing-key", "rotate", "Have a replica replace a key; what it signed still verifies", (*client.Client).RotateSigningKey, showSigningKey)
	rotate.Example = "  mandated signing-key rotate --note 'Yearly rotation' -- ID"
	return commandGroup("signing-key", "List, rotate and withdraw the keys that sign receipts and checkpoints",
		listCommand("signing-key", &page, &page, (*client.Client).ListSigningKeys, showSigningKeys),
		rotate,
		newSigningKeyWithdraw(),
	)
}

func newSigningKeyWithdraw() *cobra.Command {
	var withdrawal api.Withdrawal
	cmd := online[api.SigningKey]{
		use: "withdraw ID", short: "Withdraw a stolen key for good; nothing that it signed verifies any more",
		example: "  mandated signing-key withdraw --note 'A backup was stolen' -- ID", role: api.Admin, show: showSigningKey,
		call: func(s *session) (api.SigningKey, error) { return s.WithdrawSigningKey(s.ctx, s.args[0], withdrawal) },
	}.command()
	cmd.Flags().StringVar(&withdrawal.Note, "note", "", "why, for the history; required")
	cmd.MarkFlagsOneRequired("note")
	return cmd
}

func showSigningKey(out *sheet, k api.SigningKey) {
	out.field("Key", k.ID)
	out.field("Signs", k.Signs)
	out.field("Replica", k.Replica)
	out.field("State", string(k.State))
	out.field("Created", moment(&k.CreatedAt))
	out.field("Retired", moment(&k.RetiredAt))
	out.field("Withdrawn", moment(&k.WithdrawnAt))
}

func showSigningKeys(out *sheet, page api.SigningKeys) {
	out.row("KEY", "SIGNS", "STATE", "CREATED", "REPLICA")
	for _, k := range page.Keys {
		out.row(k.ID, k.Signs, string(k.State), moment(&k.CreatedAt), k.Replica)
	}
	out.more(page.Next)
}
