package budget

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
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

// underMandate narrows attempts or events to a mandate's. Both are indexed by the user's mandate only.
func (l *Ledger) underMandate(ctx context.Context, where *conditions, id string) error {
	if id == "" {
		return nil
	}
	m, err := l.Mandate(ctx, id)
	switch {
	case errors.Is(err, ErrNotFound):
		m.RootID = id
	case err != nil:
		return err
	}
	where.add(`mandate_ids[1] = %s`, m.RootID)
	if m.RootID != id {
		where.add(`%s = ANY(mandate_ids)`, id)
	}
	return nil
}
