package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func newWebhook() *cobra.Command {
	var page api.Page
	return commandGroup("webhook", "Send events to your own endpoints, and see what failed",
		newWebhookPut(),
		getCommand("webhook", (*client.Client).Webhook, showWebhook),
		listCommand("webhook", &page, &page, (*client.Client).Webhooks, showWebhooks),
		deleteCommand("webhook", (*client.Client).DeleteWebhook),
		newWebhookFailures(),
		newWebhookRetry(),
	)
}

func newWebhookPut() *cobra.Command {
	var settings api.WebhookSettings
	var file bodyFile
	cmd := online[api.Webhook]{
		use: "put ID", short: "Add an endpoint, whose secret is shown only once, or replace its settings",
		example: `  mandated webhook put books --url https://books.example/mandated
  mandated webhook put pager --url https://pager.example/in --type attempt.review --type 'exception.*'`,
		role: api.Admin, show: showWebhook,
		call: func(s *session) (api.Webhook, error) {
			if err := file.read(s.cmd, &settings); err != nil {
				return api.Webhook{}, err
			}
			return s.PutWebhook(s.ctx, s.args[0], settings)
		},
		ifUnknown: "Run the same command again, with --rotate-secret if you do not have the endpoint's secret.",
	}.command()
	flags := cmd.Flags()
	flags.StringVar(&settings.URL, "url", "", "the receiver's `URL`: https, or http on loopback")
	flags.StringArrayVar(&settings.Types, "type", nil, "an event `type` to send, or a family such as attempt.*; repeatable (default all)")
	flags.BoolVar(&settings.RotateSecret, "rotate-secret", false, "replace the signing secret, and show the new one")
	file.replaces(cmd, "url", "type", "rotate-secret")
	cmd.MarkFlagsOneRequired("file", "url")
	return cmd
}

func newWebhookFailures() *cobra.Command {
	var query api.WebhookFailureQuery
	cmd := online[api.WebhookFailures]{
		use: "failures ID", short: "List the messages that an endpoint has not accepted, oldest first",
		example: "  mandated webhook failures books --state failed", role: api.Admin, show: showWebhookFailures,
		call: func(s *session) (api.WebhookFailures, error) { return s.WebhookFailures(s.ctx, s.args[0], query) },
	}.command()
	cmd.Flags().StringVar(&query.State, "state", "", "failing (to be tried again) or failed (given up)")
	return paged(&query.Page, cmd)
}

func newWebhookRetry() *cobra.Command {
	var retry api.WebhookRetry
	cmd := online[api.WebhookRetried]{
		use: "retry ID", short: "Send an endpoint's failing and failed messages again",
		example: "  mandated webhook retry books", role: api.Admin,
		call: func(s *session) (api.WebhookRetried, error) { return s.RetryWebhook(s.ctx, s.args[0], retry) },
		show: func(out *sheet, r api.WebhookRetried) { out.field("Retried", strconv.FormatInt(r.Retried, 10)) },
	}.command()
	cmd.Flags().StringVar(&retry.MessageID, "message", "", "`id` of the only message to send")
	return cmd
}

func typesOf(w api.Webhook) string { return cmp.Or(strings.Join(w.Types, ", "), "all") }

func showWebhook(out *sheet, w api.Webhook) {
	out.field("Webhook", w.ID)
	out.field("URL", w.URL)
	out.field("Types", typesOf(w))
	out.field("Created", moment(&w.CreatedAt))
	out.field("Secret", w.Secret)
}

func showWebhooks(out *sheet, page api.Webhooks) {
	out.row("WEBHOOK", "URL", "TYPES")
	for _, w := range page.Webhooks {
		out.row(w.ID, w.URL, typesOf(w))
	}
	out.more(page.Next)
}

func showWebhookFailures(out *sheet, page api.WebhookFailures) {
	out.row("MESSAGE", "AT", "EVENT", "STATE", "TRIES", "NEXT TRY", "ERROR")
	for _, f := range page.Failures {
		out.row(f.MessageID, moment(&f.At), f.Type, f.State, strconv.Itoa(f.Tries), moment(f.NextTryAt), f.Error)
	}
	out.more(page.Next)
}
