package verifier

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A quote is a row of the table quotes, whose migration explains the columns.
type quote struct {
	api.Quote
	client    string
	byCharger bool

	claim     *api.QuotePayment // nil until it is claimed
	attemptID string
	token     string
	abandoned bool
	obstacle  string

	leased      bool
	leasedUntil time.Time // also names the lease, so that its holder cannot end a later one
	tries       int
}

// payer is whom the service acts for when it pays the quote.
func (q *quote) payer() Caller { return Caller{Role: api.Agent, Client: q.client, Account: q.Account} }

type quoteStore struct{ pool *pgxpool.Pool }

const quoteColumns = `terms, client, by_charger, coalesce(claim, 'null'), attempt_id, token, abandoned, obstacle, leased_until > now(), leased_until, tries`

// one returns nil if there is no row.
func (qs quoteStore) one(ctx context.Context, sql string, args ...any) (*quote, error) {
	var q quote
	var terms, claim []byte
	err := qs.pool.QueryRow(ctx, sql, args...).Scan(
		&terms, &q.client, &q.byCharger, &claim, &q.attemptID, &q.token, &q.abandoned, &q.obstacle, &q.leased, &q.leasedUntil, &q.tries)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, budget.Unavailable(err)
	}
	return &q, errors.Join(json.Unmarshal(terms, &q.Quote), json.Unmarshal(claim, &q.claim))
}

func (qs quoteStore) exec(ctx context.Context, sql string, args ...any) (changed bool, err error) {
	tag, err := qs.pool.Exec(ctx, sql, args...)
	return tag.RowsAffected() > 0, budget.Unavailable(err)
}

func (qs quoteStore) insert(ctx context.Context, q *quote) error {
	terms, err := json.Marshal(q.Quote)
	if err != nil {
		return err
	}
	_, err = qs.exec(ctx, `INSERT INTO quotes (account, id, client, terms, by_charger, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		q.Account, q.ID, q.client, string(terms), q.byCharger, q.ExpiresAt)
	return err
}

func (qs quoteStore) find(ctx context.Context, caller Caller, id string) (*quote, error) {
	q, err := qs.one(ctx, `SELECT `+quoteColumns+` FROM quotes WHERE id = $1`, id)
	if err == nil && (q == nil || q.client != caller.Client || !caller.reaches(q.Account)) {
		return nil, notFound("quote", id)
	}
	return q, err
}

// claim is the one write that decides which mandate pays a quote.
func (qs quoteStore) claim(ctx context.Context, q *quote, payment api.QuotePayment, attemptID string, now time.Time) error {
	claim, err := json.Marshal(payment)
	if err != nil {
		return err
	}
	_, err = qs.exec(ctx, `
UPDATE quotes SET claim = $3, attempt_id = $4, due_at = now()
WHERE account = $1 AND id = $2 AND claim IS NULL AND expires_at > $5`, q.Account, q.ID, string(claim), attemptID, now)
	return err
}

// lease returns nil if the quote is finished, resting or someone else's. A rest
// spares the merchant, so a quote whose token has not gone out need not finish it.
func (qs quoteStore) lease(ctx context.Context, key budget.Key, length time.Duration) (*quote, error) {
	return qs.one(ctx, `
UPDATE quotes SET leased_until = now() + $3, due_at = now() + $3, tries = tries + 1
WHERE account = $1 AND id = $2 AND leased_until <= now() AND due_at IS NOT NULL AND (due_at <= now() OR token = '')
RETURNING `+quoteColumns, key.Account, key.ID, length)
}

// release ends a lease. With a nil rest, the quote is finished.
func (qs quoteStore) release(ctx context.Context, q *quote, rest *time.Duration) error {
	_, err := qs.exec(ctx, `
UPDATE quotes SET leased_until = 'epoch', due_at = now() + $4, obstacle = $5, tries = $6
WHERE account = $1 AND id = $2 AND leased_until = $3`, q.Account, q.ID, q.leasedUntil, rest, q.obstacle, q.tries)
	return err
}

// keepToken and abandon exclude each other, even between a lease that has run out and the next.
func (qs quoteStore) keepToken(ctx context.Context, q *quote, token string) (bool, error) {
	return qs.exec(ctx, `UPDATE quotes SET token = $3 WHERE account = $1 AND id = $2 AND NOT abandoned`, q.Account, q.ID, token)
}

func (qs quoteStore) abandon(ctx context.Context, q *quote) (bool, error) {
	return qs.exec(ctx, `UPDATE quotes SET abandoned = true, obstacle = $3 WHERE account = $1 AND id = $2 AND token = ''`, q.Account, q.ID, q.obstacle)
}

// wake ends the rest of an attempt's quote, if it has one.
func (qs quoteStore) wake(ctx context.Context, account, attemptID string) error {
	_, err := qs.exec(ctx, `UPDATE quotes SET due_at = now() WHERE account = $1 AND attempt_id = $2 AND due_at IS NOT NULL`, account, attemptID)
	return err
}

func (qs quoteStore) due(ctx context.Context, limit int) ([]budget.Key, error) {
	rows, _ := qs.pool.Query(ctx, `SELECT account, id FROM quotes WHERE due_at <= now() ORDER BY due_at LIMIT $1`, limit) // CollectRows reports the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[budget.Key])
}

func (qs quoteStore) deleteUnclaimed(ctx context.Context, expiredBefore time.Time) (err error) {
	for more := true; more && err == nil; {
		more, err = qs.exec(ctx, `
DELETE FROM quotes WHERE ctid = ANY (ARRAY(
	SELECT ctid FROM quotes WHERE claim IS NULL AND expires_at < $1 LIMIT 1000 FOR UPDATE SKIP LOCKED))`, expiredBefore)
	}
	return err
}
