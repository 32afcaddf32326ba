package verifier

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/turns"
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

	leasedUntil time.Time // also names the lease, so that its holder cannot end a later one
	tries       int
}

func (q *quote) leased() bool { return time.Now().Before(q.leasedUntil) }

// payer is whom the service acts for when it pays the quote.
func (q *quote) payer() Caller { return Caller{Role: api.Agent, Client: q.client, Account: q.Account} }

type quoteStore struct{ turns.Store }

const quoteColumns = `terms, client, by_charger, coalesce(claim, 'null'), attempt_id, token, abandoned, obstacle, leased_until, tries`

// one returns nil if there is no row.
func (qs quoteStore) one(ctx context.Context, sql string, args ...any) (*quote, error) {
	var q quote
	var terms, claim []byte
	err := qs.QueryRow(ctx, sql, args...).Scan(
		&terms, &q.client, &q.byCharger, &claim, &q.attemptID, &q.token, &q.abandoned, &q.obstacle, &q.leasedUntil, &q.tries)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, budget.Unavailable(err)
	}
	return &q, errors.Join(json.Unmarshal(terms, &q.Quote), json.Unmarshal(claim, &q.claim))
}

func (qs quoteStore) insert(ctx context.Context, q *quote) error {
	terms, err := json.Marshal(q.Quote)
	if err != nil {
		return err
	}
	_, err = qs.Exec(ctx, `INSERT INTO quotes (account, id, client, terms, by_charger, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		q.Account, q.ID, q.client, string(terms), q.byCharger, q.ExpiresAt)
	return err
}

func (qs quoteStore) find(ctx context.Context, caller Caller, id string) (*quote, error) {
	sql, args := `SELECT `+quoteColumns+` FROM quotes WHERE id = $1 AND client = $2`, []any{id, caller.Client}
	if caller.Account != "" {
		sql, args = sql+` AND account = $3`, append(args, caller.Account)
	}
	q, err := qs.one(ctx, sql, args...)
	if err == nil && q == nil {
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
	_, err = qs.Exec(ctx, `
UPDATE quotes SET claim = $3, attempt_id = $4, due_at = $6
WHERE account = $1 AND id = $2 AND claim IS NULL AND expires_at > $5`, q.Account, q.ID, string(claim), attemptID, now, time.Now())
	return err
}

// lease returns nil if the quote is finished, resting or someone else's. A rest
// spares the merchant, so a quote whose token has not gone out need not finish it.
func (qs quoteStore) lease(ctx context.Context, key budget.Key, length time.Duration) (*quote, error) {
	now := time.Now()
	return qs.one(ctx, `
UPDATE quotes SET leased_until = $4, due_at = $4, tries = tries + 1
WHERE account = $1 AND id = $2 AND leased_until <= $3 AND due_at IS NOT NULL AND (due_at <= $3 OR token = '')
RETURNING `+quoteColumns, key.Account, key.ID, now, now.Add(length))
}

// rest ends a lease, and sets the next turn.
func (qs quoteStore) rest(ctx context.Context, q *quote, length time.Duration) error {
	_, err := qs.Exec(ctx, `
UPDATE quotes SET leased_until = 'epoch', obstacle = $4, due_at = $5, tries = $6
WHERE account = $1 AND id = $2 AND leased_until = $3`, q.Account, q.ID, q.leasedUntil, q.obstacle, time.Now().Add(length), q.tries)
	return err
}

// finish ends the last lease. It drops the mandates, which the ledger has if they count.
func (qs quoteStore) finish(ctx context.Context, q *quote) error {
	_, err := qs.Exec(ctx, `
UPDATE quotes SET leased_until = 'epoch', obstacle = $4, due_at = NULL, claim = '{}'
WHERE account = $1 AND id = $2 AND leased_until = $3`, q.Account, q.ID, q.leasedUntil, q.obstacle)
	return err
}

// keepToken and abandon exclude each other, even between a lease that has run out and the next.
func (qs quoteStore) keepToken(ctx context.Context, q *quote, token string) (bool, error) {
	return qs.Exec(ctx, `UPDATE quotes SET token = $3 WHERE account = $1 AND id = $2 AND NOT abandoned`, q.Account, q.ID, token)
}

func (qs quoteStore) abandon(ctx context.Context, q *quote) (bool, error) {
	return qs.Exec(ctx, `UPDATE quotes SET abandoned = true, obstacle = $3 WHERE account = $1 AND id = $2 AND token = ''`, q.Account, q.ID, q.obstacle)
}

// wake ends the rest of an attempt's quote, if it has one.
func (qs quoteStore) wake(ctx context.Context, account, attemptID string) error {
	_, err := qs.Exec(ctx, `UPDATE quotes SET due_at = $3 WHERE account = $1 AND attempt_id = $2 AND due_at IS NOT NULL`, account, attemptID, time.Now())
	return err
}

func (qs quoteStore) due(ctx context.Context, limit int) ([]budget.Key, error) {
	return turns.Rows[budget.Key](ctx, qs.Store, `SELECT account, id FROM quotes WHERE due_at <= $1 ORDER BY due_at LIMIT $2`, time.Now(), limit)
}

// keepNewest deletes a client's unclaimed quotes of an account, but for those that last longest.
func (qs quoteStore) keepNewest(ctx context.Context, account, client string, count int) error {
	_, err := qs.Exec(ctx, `
DELETE FROM quotes WHERE account = $1 AND claim IS NULL AND id = ANY (ARRAY(
	SELECT id FROM quotes WHERE account = $1 AND client = $2 AND claim IS NULL ORDER BY expires_at DESC OFFSET $3))`, account, client, count)
	return err
}

// deleteUnclaimed goes account by account, so that each statement is short and stays on one shard.
func (qs quoteStore) deleteUnclaimed(ctx context.Context, expiredBefore time.Time) error {
	for {
		groups, err := turns.Rows[accountQuotes](ctx, qs.Store, `
SELECT account, array_agg(id)
FROM (SELECT account, id FROM quotes WHERE claim IS NULL AND expires_at < $1 ORDER BY expires_at LIMIT 1000) AS oldest
GROUP BY account`, expiredBefore)
		for i := 0; i < len(groups) && err == nil; i++ {
			_, err = qs.Exec(ctx, `DELETE FROM quotes WHERE account = $1 AND id = ANY ($2) AND claim IS NULL`, groups[i].Account, groups[i].IDs)
		}
		if err != nil || len(groups) == 0 {
			return err
		}
	}
}

type accountQuotes struct {
	Account string
	IDs     []string
}
