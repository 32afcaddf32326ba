package budget

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const selectExceptions = `SELECT account, id, kind, at, attempt_id, reference, detail, closed_at, note FROM exceptions`

func scanException(row pgx.CollectableRow) (*Exception, error) {
	var e Exception
	return &e, row.Scan(&e.Account, &e.ID, &e.Kind, fromTime{&e.At}, &e.AttemptID, &e.Reference, &e.Detail, fromTime{&e.ClosedAt}, &e.Note)
}

var exceptionsByKey = forEachKey("text", selectExceptions+` WHERE account = key.account AND id = key.id ORDER BY id`)

func (tx *transaction) loadExceptions() {
	exceptions := &tx.book.exceptions
	if keys := exceptions.takeWanted(); len(keys) > 0 {
		query(tx, exceptionsByKey, keyColumns(keys), scanException, func(e *Exception) { exceptions.put(e.Key, e) })
	}
}

// Exceptions are rare, so each has a statement of its own.
func (tx *transaction) storeExceptions() {
	for _, e := range tx.book.exceptions.changed(inserted) {
		tx.next.Queue(`
			INSERT INTO exceptions (account, id, kind, at, attempt_id, reference, detail, closed_at, note)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			e.Account, e.ID, e.Kind, e.At, e.AttemptID, e.Reference, e.Detail, nullIfZero(e.ClosedAt), e.Note)
	}
	for _, e := range tx.book.exceptions.changed(updated) {
		tx.next.Queue(`UPDATE exceptions SET closed_at = $3, note = $4 WHERE account = $1 AND id = $2`,
			e.Account, e.ID, nullIfZero(e.ClosedAt), e.Note)
	}
}

// Exception returns an exception by its id.
func (l *Ledger) Exception(ctx context.Context, id string) (Exception, error) {
	return one(ctx, l, scanException, selectExceptions+` WHERE id = $1`, id)
}

// An ExceptionFilter selects exceptions by each field that is set.
type ExceptionFilter struct {
	Account   string
	AttemptID string
	Reference string
	Kind      Kind
	Open      *bool
}

type exceptionPosition struct {
	At time.Time `json:"t"`
	ID string    `json:"i"`
}

// Exceptions lists exceptions, newest first.
func (l *Ledger) Exceptions(ctx context.Context, filter ExceptionFilter, page Page) ([]*Exception, string, error) {
	var last exceptionPosition
	if err := page.Position(&last); err != nil {
		return nil, "", err
	}
	var where conditions
	where.equal(`account`, filter.Account)
	where.equal(`attempt_id`, filter.AttemptID)
	where.equal(`reference`, filter.Reference)
	where.equal(`kind`, string(filter.Kind))
	if filter.Open != nil {
		where.add(`(closed_at IS NULL) = %s`, *filter.Open)
	}
	if page.Cursor != "" {
		where.add(`at <= %[1]s AND (at, id) < (%[1]s, %[2]s)`, last.At, last.ID)
	}
	return list(ctx, l, page, scanException, func(e *Exception) exceptionPosition { return exceptionPosition{e.At, e.ID} },
		selectExceptions+` WHERE `+where.String()+` ORDER BY at DESC, id DESC`, where.args)
}
