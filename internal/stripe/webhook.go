package stripe

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// An event is read only for which intent to look at, so its API version and its order of arrival do not matter.
type event struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Data struct {
		Object struct {
			ID       string            `json:"id"`
			Metadata map[string]string `json:"metadata"`
		} `json:"object"`
	} `json:"data"`
}

// Notify ignores the events of other payments. An error makes Stripe send the event again.
func (p *processor) Notify(ctx context.Context, signature string, body []byte) error {
	e, err := p.readEvent(signature, body)
	id := e.Data.Object.Metadata[attemptMetadata]
	// An intent's first event comes before its confirmation, which we must not cancel.
	if err != nil || id == "" || !strings.HasPrefix(e.Type, "payment_intent.") || e.Type == "payment_intent.created" {
		return err
	}
	a, err := p.host.Stored(ctx, url.PathEscape(id)) // metadata can hold text that PostgreSQL cannot
	if err != nil || !ours(a) {
		return err
	}
	if seen, err := p.store.seen(ctx, a.Account, e.ID); err != nil || seen {
		return err
	}
	if err := p.actOn(ctx, a, e); err != nil {
		return err
	}
	return p.store.see(ctx, a.Account, e.ID)
}

func (p *processor) readEvent(signature string, body []byte) (e event, err error) {
	switch {
	case p.config.WebhookSecret == "":
		return e, api.NewProblem(http.StatusNotFound, "not_found", "no Stripe webhook secret is set")
	case sdk.ValidatePayload(body, signature, p.config.WebhookSecret, sdk.WithTolerance(sdk.WebhookDefaultTolerance)) != nil:
		return e, api.BadRequest("the Stripe-Signature header is missing, too old, or not for this body and secret")
	case json.Unmarshal(body, &e) != nil || e.ID == "":
		return e, api.BadRequest("the body is not a Stripe event")
	}
	return e, nil
}

// actOn asks Stripe for the intent, so that the webhook secret alone cannot get a receipt signed.
func (p *processor) actOn(ctx context.Context, a *budget.Attempt, e event) error {
	err := p.concludeByID(ctx, a, e.Data.Object.ID)
	if err == nil || errors.Is(err, errProcessing) {
		return nil
	}
	p.host.Log.Warn("cannot act on a Stripe event", "event", e.ID, "attempt", a.ID, "error", err)
	if errors.Is(err, errMismatch) {
		return nil
	}
	return api.NewProblem(http.StatusServiceUnavailable, "unavailable", "the event could not be acted on: send it again later")
}
