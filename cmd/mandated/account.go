package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newAccount() *cobra.Command {
	var page api.Page
	return commandGroup("account", "Say whose money it is: who may sign for it, and what may pay",
		newAccountPut(),
		newAccountLimit(),
		newAccountFreeze("freeze", "Stop an account's new payments", true),
		newAccountFreeze("unfreeze", "Let a frozen account pay again", false),
		getCommand("account", (*client.Client).Account, showAccount),
		listCommand("account", &page, &page, (*client.Client).Accounts, showAccounts),
		historyCommand("account", (*client.Client).AccountHistory),
		deleteCommand("account", (*client.Client).DeleteAccount),
	)
}

type accountOptions struct {
	api.Account
	file                 bodyFile
	signers, instruments []string
}

func newAccountPut() *cobra.Command {
	var o accountOptions
	cmd := online[api.Account]{
		use: "put ID", short: "Enrol an account, or replace its settings",
		long: `Enrol an account, or replace its settings. An instrument keeps its stored credential.

Credentials are secrets, so they go in --file, as do labels and a signer's holder key.
Without --file, the account keeps its limits.`,
		example: `  mandated account put household --signer bank=customer-17 --instrument card-1=card
  echo '{"signers": [{"issuer": "bank"}], "instruments": [{"id": "card-1", "type": "card", "credential": "pm_1"}]}' |
    mandated account put household --file -`,
		role: api.Admin, call: o.put, show: showAccount,
	}.command()
	cmd.Flags().StringArrayVar(&o.signers, "signer", nil, "`ISSUER[=SUBJECT]` that may sign for it; repeatable")
	cmd.Flags().StringArrayVar(&o.instruments, "instrument", nil, "`ID[=TYPE]` of a means of payment, a card by default; repeatable")
	o.file.replaces(cmd, "signer", "instrument")
	cmd.MarkFlagsOneRequired("file", "signer")
	cmd.MarkFlagsRequiredTogether("signer", "instrument")
	return cmd
}

func (o *accountOptions) put(s *session) (api.Account, error) {
	for _, text := range o.signers {
		issuer, subject, narrowed := strings.Cut(text, "=")
		if narrowed && subject == "" {
			return api.Account{}, misusef("--signer %q has an empty subject: name one, or leave out the = to allow all", text)
		}
		o.Signers = append(o.Signers, api.Signer{Issuer: issuer, Subject: subject})
	}
	for _, text := range o.instruments {
		id, kind, _ := strings.Cut(text, "=")
		o.Instruments = append(o.Instruments, api.Instrument{ID: id, Type: cmp.Or(kind, "card")})
	}
	if err := o.complete(s); err != nil {
		return api.Account{}, err
	}
	return s.PutAccount(s.ctx, s.args[0], o.Account)
}

// complete reads the file or, since flags cannot state limits, keeps the stored ones.
func (o *accountOptions) complete(s *session) error {
	if o.file.path != "" {
		return o.file.read(s.cmd, &o.Account)
	}
	stored, err := s.Account(s.ctx, s.args[0])
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == http.StatusNotFound {
		return nil
	}
	o.Limits = stored.Limits
	return err
}

func showAccount(out *sheet, a api.Account) {
	out.field("Account", a.ID)
	for _, signer := range a.Signers {
		out.field("Signer", signer.Issuer)
		out.field("  Subject", signer.Subject)
		out.field("  Holder", signer.Holder)
	}
	for _, instrument := range a.Instruments {
		out.field("Instrument", instrument.ID+" ("+instrument.Type+")")
		out.field("  Label", instrument.Label)
	}
	showLimits(out, a.Limits)
}

func showLimits(out *sheet, l api.Limits) {
	out.field("Frozen", strconv.FormatBool(l.Frozen))
	out.field("Per payment", capsOf(l.PerPayment)...)
	out.field("Per day", capsOf(l.PerDay)...)
	if l.Attempts != nil {
		out.field("Attempts", fmt.Sprintf("%d in %d s", l.Attempts.Count, l.Attempts.WindowSeconds))
	}
	if l.ReviewNewPayees {
		out.field("New payees", "need review")
	}
}

func capsOf(limit map[string]int64) (caps []string) {
	if limit != nil && len(limit) == 0 {
		return []string{"nothing, in any currency"}
	}
	for _, currency := range slices.Sorted(maps.Keys(limit)) {
		caps = append(caps, asMoney(limit[currency], currency))
	}
	return caps
}

func showAccounts(out *sheet, page api.Accounts) {
	out.row("ACCOUNT", "SIGNERS", "INSTRUMENTS")
	for _, a := range page.Accounts {
		out.row(a.ID, strconv.Itoa(len(a.Signers)), strconv.Itoa(len(a.Instruments)))
	}
	out.more(page.Next)
}
