package budget

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// holdsSearched bounds the search for one account's holds. An index of their own would cost every payment.
const holdsSearched = 10_000

// Oldest returns the oldest attempts in some states that hold money. With an account, it
// returns those of its attempts that are among the service's 10,000 oldest in each state.
func (l *Ledger) Oldest(ctx context.Context, account string, limit int, states ...State) ([]*Attempt, error) {
	searched := limit
	if account != "" {
		searched = holdsSearched
	}
	parts := column(states, func(state State) string {
		return fmt.Sprintf(`(SELECT * FROM (%s WHERE state = '%s' AND seq > 0 ORDER BY created_at LIMIT %d) AS oldest
			WHERE $1 IN (account, '') ORDER BY created_at LIMIT $2)`, selectAttempts, state, searched)
	})
	return all(ctx, l, scanAttempt,
		`SELECT * FROM (`+strings.Join(parts, ` UNION ALL `)+`) AS holds ORDER BY created_at, seq LIMIT $2`, account, limit)
}

// CountOpenExceptions counts up to a limit, in one account or with "" in all.
func (l *Ledger) CountOpenExceptions(ctx context.Context, account string, limit int64) (int64, error) {
	var where conditions
	where.equal(`account`, account)
	sql := `SELECT count(*) FROM (SELECT 1 FROM exceptions WHERE closed_at IS NULL AND ` + where.String() +
		where.bind(` ORDER BY at LIMIT %s) AS open`, limit)
	return one(ctx, l, pgx.RowToAddrOf[int64], sql, where.args...)
}

// AttemptsMatching returns, newest first, up to limit attempts that have a text as their id, reference,
// Checkout Mandate's reference, transaction_id or payment_id, in one account or with "" in all.
func (l *Ledger) AttemptsMatching(ctx context.Context, account, text string, limit int) ([]*Attempt, error) {
	// OFFSET 0 keeps the planner from looking for the text through the account's index.
	return all(ctx, l, scanAttempt, `
		SELECT found.* FROM (
			SELECT DISTINCT * FROM (
				SELECT * FROM (
					SELECT account, attempt_id AS id FROM attempt_routes WHERE name IN ($2, $3)
					UNION ALL SELECT account, id FROM attempts WHERE transaction_id = $2 AND transaction_id <> '' AND seq > 0
					UNION ALL SELECT account, id FROM attempts WHERE payment_id = $2 AND payment_id <> ''
					OFFSET 0) AS anywhere
				WHERE $1 IN (account, '') LIMIT 3 * $4::int) AS within
		) AS key, LATERAL (`+selectAttempts+` WHERE account = key.account AND id = key.id ORDER BY id) AS found`+newestFirst+` LIMIT $4`,
		account, text, orderRoute(text), limit)
}

// ExceptionsMatching returns up to limit exceptions that have a text as their id, attempt's id or reference.
func (l *Ledger) ExceptionsMatching(ctx context.Context, account, text string, limit int) ([]*Exception, error) {
	return all(ctx, l, scanException, `
		SELECT * FROM (`+selectExceptions+` WHERE $2 <> '' AND (id = $2 OR attempt_id = $2 OR reference = $2) OFFSET 0) AS anywhere
		WHERE $1 IN (account, '') ORDER BY at DESC, id DESC LIMIT $3`, account, text, limit)
}
