package budget

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// An AttemptFilter selects attempts by each field that is set.
type AttemptFilter struct {
	Account       string
	MandateID     string
	TransactionID string
	PayeeID       string
	State         State
	PaymentID     string
	Client        string
	Processor     string
	From, To      time.Time // From is included, To is not
}

// attemptPosition orders all attempts: those of one transaction share their time.
type attemptPosition struct {
	CreatedAt time.Time `json:"t"`
	Seq       int64     `json:"n"`
	Account   string    `json:"a"`
}

const newestFirst = ` ORDER BY created_at DESC, seq DESC, account DESC`

// Attempts lists attempts, newest first.
func (l *Ledger) Attempts(ctx context.Context, filter AttemptFilter, page Page) ([]*Attempt, string, error) {
	where := filter.conditions()
	if err := l.underMandate(ctx, where, filter.MandateID); err != nil {
		return nil, "", err
	}
	var last attemptPosition
	if err := page.Position(&last); err != nil {
		return nil, "", err
	}
	if page.Cursor != "" {
		where.add(`created_at <= %[1]s AND (created_at, seq, account) < (%[1]s, %[2]s, %[3]s)`, last.CreatedAt, last.Seq, last.Account)
	}
	sql := selectAttempts + ` WHERE ` + where.String() + newestFirst
	if filter == (AttemptFilter{From: filter.From, To: filter.To}) {
		sql = newestOfEachState(where, page)
	}
	position := func(a *Attempt) attemptPosition { return attemptPosition{a.CreatedAt, a.Seq, a.Account} }
	return list(ctx, l, page, scanAttempt, position, sql, where.args)
}

func (f AttemptFilter) conditions() *conditions {
	where := &conditions{terms: []string{`seq > 0`}}
	where.equal(`account`, f.Account)
	where.equal(`transaction_id`, f.TransactionID)
	where.equal(`payee_id`, f.PayeeID)
	where.equal(`state`, string(f.State))
	where.equal(`payment_id`, f.PaymentID)
	where.equal(`client`, f.Client)
	where.equal(`processor`, f.Processor)
	if !f.From.IsZero() {
		where.add(`created_at >= %s`, f.From)
	}
	if !f.To.IsZero() {
		where.add(`created_at < %s`, f.To)
	}
	return where
}

// newestOfEachState lists by time alone through the index by state, which saves every payment an index.
func newestOfEachState(where *conditions, page Page) string {
	parts := column(States, func(state State) string {
		return fmt.Sprintf(`(%s WHERE %s AND state = '%s' %s LIMIT %d)`, selectAttempts, where, state, newestFirst, page.Limit+1)
	})
	return strings.Join(parts, ` UNION ALL `) + newestFirst
}

// underMandate narrows attempts or events to a mandate's. Both are indexed by the first two mandates of their chain.
func (l *Ledger) underMandate(ctx context.Context, where *conditions, id string) error {
	if id == "" {
		return nil
	}
	level, indexed, err := l.indexedUnder(ctx, id)
	if err != nil {
		return err
	}
	where.add(fmt.Sprintf(`mandate_ids[%d] = %%s`, level), indexed)
	if indexed != id {
		where.add(`%s = ANY(mandate_ids)`, id)
	}
	return nil
}

// indexedUnder returns the mandate itself if it is first or second in its chain, and that place. A deeper
// one is found under the user's mandate, since the event of its revocation names no other ancestor.
func (l *Ledger) indexedUnder(ctx context.Context, id string) (level int, indexed string, err error) {
	m, err := l.Mandate(ctx, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return 1, id, nil
	case err != nil || m.RootID == id || m.FirstSeq == 0:
		return 1, m.RootID, err
	}
	second, err := one(ctx, l, pgx.RowToAddrOf[string], `SELECT mandate_ids[2] FROM events WHERE account = $1 AND seq = $2`, m.Account, m.FirstSeq)
	if second == id {
		return 2, id, nil
	}
	return 1, m.RootID, err
}
