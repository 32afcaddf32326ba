package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newParty() *cobra.Command {
	var page api.Page
	return commandGroup("party", "Enrol the issuers, processors and merchants whose signatures count",
		newPartyPut(),
		getCommand("party", (*client.Client).Party, showParty),
		listCommand("party", &page, &page, (*client.Client).Parties, showParties),
		deleteCommand("party", (*client.Client).DeleteParty),
	)
}

type partyOptions struct {
	api.Party
	file                bodyFile
	keyFiles, rootFiles []string
}

func newPartyPut() *cobra.Command {
	var o partyOptions
	cmd := online[api.Party]{
		use: "put ID", short: "Enrol a party, or replace all its settings",
		example: `  mandated party put bank --role issuer --key bank.pub
  mandated party put psp --role processor --payee '*' --redeems --jwks-uri https://psp.example/jwks.json
  mandated party put bank --file bank.json`,
		role: api.Admin, call: o.put, show: showParty,
	}.command()
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.Role), "role", "", "issuer, processor or merchant")
	flags.StringArrayVar(&o.keyFiles, "key", nil, "`file` with one public key, as a JWK or PEM; repeatable")
	flags.StringVar(&o.JWKSURI, "jwks-uri", "", "`URL` where it publishes its keys")
	flags.StringArrayVar(&o.rootFiles, "x509-root", nil, "PEM `file` with a root certificate; repeatable")
	flags.StringVar(&o.Iss, "iss", "", "the iss of its tokens")
	flags.StringArrayVar(&o.Payees, "payee", nil, "`id` of a payee that it acts for, or * for all; repeatable")
	flags.StringVar((*string)(&o.BudgetUnits), "budget-units", "", "how an issuer writes budgets: major or minor")
	flags.BoolVar(&o.Decoys, "decoys", false, "an issuer's undisclosed digests never hide a limit")
	flags.BoolVar(&o.Redeems, "redeems", false, "a processor never charges without redeeming")
	flags.StringVar(&o.Website, "website", "", "a merchant's `URL`")
	flags.StringVar(&o.StatusURL, "status-url", "", "`URL` where a processor answers about an unknown attempt")
	flags.StringVar(&o.CheckoutURL, "checkout-url", "", "`URL` where a merchant signs a cart's checkout, for quotes")
	flags.StringVar(&o.CompleteURL, "complete-url", "", "`URL` where a merchant takes a quote's token and places the order")
	o.file.replaces(cmd, "role", "key", "jwks-uri", "x509-root", "iss", "payee", "budget-units", "decoys", "redeems", "website", "status-url", "checkout-url", "complete-url")
	cmd.MarkFlagsOneRequired("file", "role")
	return cmd
}

func (o *partyOptions) put(s *session) (api.Party, error) {
	if err := errors.Join(o.file.read(s.cmd, &o.Party), o.readKeys(s.cmd), o.readRoots(s.cmd)); err != nil {
		return api.Party{}, err
	}
	return s.PutParty(s.ctx, s.args[0], o.Party)
}

func (o *partyOptions) readKeys(cmd *cobra.Command) error {
	for _, path := range o.keyFiles {
		text, err := readText(cmd, path)
		if err != nil {
			return err
		}
		key, err := keyfile.Public(text)
		if err != nil {
			return misusef("--key %s: %w", path, err)
		}
		o.JWKS = cmp.Or(o.JWKS, new(sdjwt.KeySet))
		o.JWKS.Keys = append(o.JWKS.Keys, key)
	}
	return nil
}

func (o *partyOptions) readRoots(cmd *cobra.Command) error {
	for _, path := range o.rootFiles {
		pem, err := readText(cmd, path)
		if err != nil {
			return err
		}
		if strings.Contains(string(pem), "PRIVATE KEY-----") {
			return misusef("%s holds a private key, which must not leave this machine: give the certificate alone", fileName(path))
		}
		o.X509Roots = append(o.X509Roots, string(pem))
	}
	return nil
}

func showParty(out *sheet, p api.Party) {
	out.field("Party", p.ID)
	out.field("Role", string(p.Role))
	if p.JWKS != nil {
		for _, key := range p.JWKS.Keys {
			out.field("Key", cmp.Or(key.ID(), key.Thumbprint()))
		}
	}
	out.field("Keys at", p.JWKSURI)
	if len(p.X509Roots) > 0 {
		out.field("X.509 roots", strconv.Itoa(len(p.X509Roots)))
	}
	out.field("iss", p.Iss)
	out.field("Payees", p.Payees...)
	out.field("Website", p.Website)
	out.field("Status at", p.StatusURL)
	out.field("Checkout at", p.CheckoutURL)
	out.field("Complete at", p.CompleteURL)
	out.field("Budget units", string(p.BudgetUnits))
	switch p.Role {
	case mandate.Issuer:
		out.field("Decoys", strconv.FormatBool(p.Decoys))
	case mandate.Processor:
		out.field("Redeems", strconv.FormatBool(p.Redeems))
	}
}

func showParties(out *sheet, page api.Parties) {
	out.row("PARTY", "ROLE", "PAYEES")
	for _, p := range page.Parties {
		out.row(p.ID, string(p.Role), strings.Join(p.Payees, ", "))
	}
	out.more(page.Next)
}
