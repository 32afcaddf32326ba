package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newKey() *cobra.Command {
	var page api.Page
	return commandGroup("key", "Make and withdraw API keys",
		newKeyCreate(),
		getCommand("key", (*client.Client).Key, showAPIKey),
		listCommand("key", &page, &page, (*client.Client).Keys, showAPIKeys),
		deleteCommand("key", (*client.Client).DeleteKey),
	)
}

type apiKeyOptions struct {
	api.KeySettings
	expiry time.Time
	file   bodyFile
}

func newKeyCreate() *cobra.Command {
	var o apiKeyOptions
	cmd := online[api.Key]{
		use: "create", short: "Make an API key, whose secret is shown only once",
		example: `  mandated key create --role agent --client shopper --account household
  mandated key create --role processor --client psp --json | jq -r .key`,
		role: api.Admin, call: o.create, show: showAPIKey,
		ifUnknown: "A key may have been made. Look in 'mandated key list', and delete it before you make another.",
	}.command()
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.Role), "role", "", "agent, processor, auditor or admin")
	flags.StringVar(&o.Client, "client", "", "who holds it; for a processor, its party id")
	flags.StringVar(&o.Account, "account", "", "the one account that it reaches; an agent needs this, or * for all")
	flags.TimeVar(&o.expiry, "expires-at", time.Time{}, []string{time.RFC3339}, "when it stops working, in RFC 3339")
	o.file.replaces(cmd, "role", "client", "account", "expires-at")
	cmd.MarkFlagsOneRequired("file", "role")
	cmd.MarkFlagsRequiredTogether("role", "client")
	return cmd
}

func (o *apiKeyOptions) create(s *session) (api.Key, error) {
	if s.cmd.Flags().Changed("expires-at") {
		o.ExpiresAt = &o.expiry
	}
	if err := o.file.read(s.cmd, &o.KeySettings); err != nil {
		return api.Key{}, err
	}
	key, err := s.CreateKey(s.ctx, o.KeySettings)
	if err == nil && s.sandbox != "" {
		err = s.sandbox.Keep(key.ID, key.Secret)
	}
	return key, err
}

func showAPIKey(out *sheet, k api.Key) {
	out.field("Key", k.ID)
	out.field("Role", string(k.Role))
	out.field("Client", k.Client)
	out.field("Account", k.Account)
	out.field("Created", moment(&k.CreatedAt))
	out.field("Expires", moment(k.ExpiresAt))
	out.field("Secret", k.Secret)
}

func showAPIKeys(out *sheet, page api.Keys) {
	out.row("KEY", "ROLE", "CLIENT", "ACCOUNT", "EXPIRES")
	for _, k := range page.Keys {
		out.row(k.ID, string(k.Role), k.Client, k.Account, moment(k.ExpiresAt))
	}
	out.more(page.Next)
}
