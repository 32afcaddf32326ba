package verifier

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const selectFailures = `
SELECT id, type, at, account, seq, state, tries, tried_at, last_error, due_at
FROM outbox, LATERAL (SELECT CASE WHEN due_at IS NULL THEN 'failed' ELSE 'failing' END) AS s(state)
WHERE queue = $1 AND last_error <> '' AND (at, id) > ($2, $3) AND $4 IN ('', state)
ORDER BY at, id LIMIT $5`

type failurePosition struct {
	At time.Time `json:"at"`
	ID string    `json:"message"`
}

// WebhookFailures lists the messages that an endpoint has been sent and has not accepted, oldest first.
func (s *Service) WebhookFailures(ctx context.Context, _ Caller, id string, q api.WebhookFailureQuery) (api.WebhookFailures, error) {
	page := pageOf(q.Page)
	var after failurePosition
	if err := page.Position(&after); err != nil {
		return api.WebhookFailures{}, err
	}
	endpoint, err := s.findWebhook(ctx, id)
	if err != nil {
		return api.WebhookFailures{}, err
	}
	rows, _ := s.pool.Query(ctx, selectFailures, pgx.QueryExecModeCacheDescribe, endpoint.queue, after.At, after.ID, q.State, page.Limit+1)
	failures, err := pgx.CollectRows(rows, scanFailure)
	if err != nil {
		return api.WebhookFailures{}, budget.Unavailable(err)
	}
	failures, next, err := budget.Cut(page, failures, func(f api.WebhookFailure) failurePosition { return failurePosition{f.At, f.MessageID} })
	return api.WebhookFailures{Failures: failures, Next: textOrNull(next)}, err
}

func scanFailure(row pgx.CollectableRow) (api.WebhookFailure, error) {
	var f api.WebhookFailure
	var due zeronull.Timestamptz
	err := row.Scan(&f.MessageID, &f.Type, &f.At, &f.Account, &f.Seq, &f.State, &f.Tries, &f.TriedAt, &f.Error, &due)
	f.At, f.TriedAt, f.NextTryAt = f.At.UTC(), f.TriedAt.UTC(), timeOrNull(time.Time(due))
	return f, err
}

// RetryWebhook makes one or all of an endpoint's failures due at once, each with a full set of tries.
func (s *Service) RetryWebhook(ctx context.Context, _ Caller, id string, request api.WebhookRetry) (api.WebhookRetried, error) {
	endpoint, err := s.findWebhook(ctx, id)
	if err != nil {
		return api.WebhookRetried{}, err
	}
	changed, err := s.pool.Exec(ctx, `UPDATE outbox SET due_at = $1, tries = 0 WHERE queue = $2 AND last_error <> '' AND $3 IN ('', id)`,
		pgx.QueryExecModeCacheDescribe, s.config.Now(), endpoint.queue, request.MessageID)
	return api.WebhookRetried{Retried: changed.RowsAffected()}, budget.Unavailable(err)
}
