package verifier

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/webhook"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// maxWebhooks bounds the rows that one event adds to a payment's transaction.
	maxWebhooks      = 16
	dispatchInterval = 250 * time.Millisecond
	sweepInterval    = time.Second
)

func (s *Service) startWebhooks(ctx context.Context) {
	s.webhooks = webhook.NewDispatcher(s.pool, s.config.Now, s.config.Log)
	s.every(ctx, dispatchInterval, "dispatch webhooks", s.webhooks.Dispatch)
	s.every(ctx, sweepInterval, "sweep up after deleted webhooks", s.webhooks.Sweep)
}

const upsertWebhook = `
INSERT INTO webhooks (id, queue, url, types, secret, created_at)
SELECT $1, $2, $3, coalesce($4::text[], '{}'), $5, $6 WHERE (SELECT count(*) FROM webhooks WHERE id <> $1) < $7
ON CONFLICT (id) DO UPDATE
SET url = excluded.url, types = excluded.types, secret = CASE WHEN $8 THEN excluded.secret ELSE webhooks.secret END`

// PutWebhook adds an endpoint or replaces its settings. The reply has the secret only if this call made it.
func (s *Service) PutWebhook(ctx context.Context, caller Caller, id string, settings api.WebhookSettings) (api.Webhook, error) {
	public, err := checkWebhook(settings)
	if err != nil {
		return api.Webhook{}, err
	}
	if err := s.roomForWebhook(ctx, id); err != nil {
		return api.Webhook{}, err
	}
	secret := webhook.NewSecret()
	err = s.changeWebhooks(ctx, budget.SetupChange{Type: "webhook.put", Actor: caller.actor(), Subject: id, Setup: public},
		upsertWebhook, id, rand.Text(), settings.URL, settings.Types, secret, s.config.Now(), maxWebhooks, settings.RotateSecret)
	if err != nil {
		return api.Webhook{}, err
	}
	stored, err := s.findWebhook(ctx, id)
	if stored.secret == secret {
		stored.Secret = secret
	}
	return stored.Webhook, err
}

// checkWebhook returns the settings as the history shows them: of the URL,
// whose path or query may be a secret, only the origin.
func checkWebhook(settings api.WebhookSettings) ([]byte, error) {
	if err := mandate.CheckURL(settings.URL); err != nil {
		return nil, api.BadRequest("url %s", err)
	}
	for _, filter := range settings.Types {
		if !slices.ContainsFunc(budget.NoticeTypes, func(kind string) bool { return selects(filter, kind) }) {
			return nil, api.BadRequest("types has %.100q, which is neither a family such as attempt.* nor one of %s", filter, strings.Join(budget.NoticeTypes, ", "))
		}
	}
	address, _ := url.Parse(settings.URL) // CheckURL has parsed it
	settings.URL = address.Scheme + "://" + address.Host
	return json.Marshal(settings)
}

func selects(filter, eventType string) bool {
	family, _, _ := strings.Cut(eventType, ".")
	return filter == eventType || filter == family+".*"
}

func (s *Service) roomForWebhook(ctx context.Context, id string) error {
	others, err := s.queryWebhooks(ctx, `WHERE id <> $1`, id)
	if len(others) >= maxWebhooks {
		return api.NewProblem(http.StatusConflict, "too_many_webhooks", "there are %d webhooks, which is the limit: delete one first", maxWebhooks)
	}
	return err
}

func (s *Service) changeWebhooks(ctx context.Context, change budget.SetupChange, sql string, args ...any) error {
	change.Statements = []budget.Statement{{SQL: sql, Args: args}, {SQL: `UPDATE service SET has_webhooks = EXISTS (SELECT FROM webhooks)`}}
	return s.ledger.ChangeSetup(ctx, change)
}

type storedWebhook struct {
	api.Webhook
	queue, secret string
}

func (s *Service) queryWebhooks(ctx context.Context, where string, args ...any) ([]storedWebhook, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, url, types, created_at, queue, secret FROM webhooks `+where, args...)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (storedWebhook, error) {
		var w storedWebhook
		err := row.Scan(&w.ID, &w.URL, &w.Types, &w.CreatedAt, &w.queue, &w.secret)
		w.CreatedAt = w.CreatedAt.UTC()
		return w, err
	})
	return found, budget.Unavailable(err)
}

func (s *Service) findWebhook(ctx context.Context, id string) (storedWebhook, error) {
	stored, err := only(s.queryWebhooks(ctx, `WHERE id = $1`, id))
	return stored, orNotFound(err, "webhook", id)
}

// Webhook describes an endpoint.
func (s *Service) Webhook(ctx context.Context, _ Caller, id string) (api.Webhook, error) {
	stored, err := s.findWebhook(ctx, id)
	return stored.Webhook, err
}

// Webhooks lists the endpoints by id.
func (s *Service) Webhooks(ctx context.Context, _ Caller, request api.Page) (api.Webhooks, error) {
	page := pageOf(request)
	var after string
	if err := page.Position(&after); err != nil {
		return api.Webhooks{}, err
	}
	found, err := s.queryWebhooks(ctx, `WHERE id > $1 ORDER BY id`, after)
	if err != nil {
		return api.Webhooks{}, err
	}
	found, next, err := budget.Cut(page, found, func(w storedWebhook) string { return w.ID })
	return api.Webhooks{Webhooks: views(found, func(w storedWebhook) api.Webhook { return w.Webhook }), Next: textOrNull(next)}, err
}

// DeleteWebhook removes an endpoint. What it has not accepted is dropped in the background.
func (s *Service) DeleteWebhook(ctx context.Context, caller Caller, id string) error {
	if _, err := s.findWebhook(ctx, id); err != nil {
		return err
	}
	return s.changeWebhooks(ctx, budget.SetupChange{Type: "webhook.deleted", Actor: caller.actor(), Subject: id},
		`WITH gone AS (DELETE FROM webhooks WHERE id = $1 RETURNING queue) INSERT INTO abandoned_queues SELECT queue FROM gone`, id)
}
