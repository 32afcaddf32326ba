package budget

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/mandate"
)

const selectEvents = `SELECT account, seq, at, type, actor, attempt_id, mandate_ids, data FROM events`

func scanEvent(row pgx.CollectableRow) (*Event, error) {
	var e Event
	return &e, row.Scan(&e.Account, &e.Seq, fromTime{&e.At}, &e.Type, &e.Actor, &e.AttemptID, &e.MandateIDs, fromJSON{&e.Data})
}

var eventsByKey = forEachKey("bigint", selectEvents+` WHERE account = key.account AND seq = key.id ORDER BY seq`)

func (tx *transaction) loadEvents() {
	events := &tx.book.events
	if keys := events.takeWanted(); len(keys) > 0 {
		query(tx, eventsByKey, eventKeyColumns(keys), scanEvent, func(e *Event) { events.put(eventKey{e.Account, e.Seq}, e) })
	}
}

func (tx *transaction) storeEvents() {
	if rows := tx.book.events.changed(inserted); len(rows) > 0 {
		tx.insert(`
			INSERT INTO events (account, seq, at, type, actor, attempt_id, mandate_ids, data, payment_mandate, checkout)
			SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::timestamptz[]), unnest($4::text[]), unnest($5::text[]),
				unnest($6::text[]), string_to_array(unnest($7::text[]), ' '), unnest($8::json[]), unnest($9::text[]), unnest($10::text[])`,
			column(rows, func(e *Event) string { return e.Account }),
			column(rows, func(e *Event) int64 { return e.Seq }),
			column(rows, func(e *Event) time.Time { return e.At }),
			column(rows, func(e *Event) string { return e.Type }),
			column(rows, func(e *Event) string { return e.Actor }),
			column(rows, func(e *Event) string { return e.AttemptID }),
			column(rows, func(e *Event) string { return joinIDs(e.MandateIDs) }),
			column(rows, func(e *Event) string { return toJSON(&e.Data) }),
			column(rows, (*Event).paymentMandate),
			column(rows, (*Event).checkout))
	}
}

func (e *Event) paymentMandate() string {
	if e.Data.Presentation == nil {
		return ""
	}
	return e.Data.Presentation.PaymentMandate
}

func (e *Event) checkout() string {
	if e.Data.Presentation == nil {
		return ""
	}
	rest := *e.Data.Presentation
	if rest.PaymentMandate = ""; rest == (mandate.Presentation{}) {
		return ""
	}
	return toJSON(&rest)
}

// A batch loads only chains of a usual size, which bounds its memory.
var smallChainsByKey = forEachKey("bigint", `
	SELECT account, seq, payment_mandate FROM events WHERE account = key.account AND seq = key.id AND octet_length(payment_mandate) <= 16384 ORDER BY seq`)

func (tx *transaction) loadChains() {
	type chain struct {
		eventKey
		text string
	}
	scan := func(row pgx.CollectableRow) (c chain, err error) {
		err = row.Scan(&c.account, &c.seq, &c.text)
		return c, err
	}
	chains := &tx.book.chains
	if keys := chains.takeWanted(); len(keys) > 0 {
		query(tx, smallChainsByKey, eventKeyColumns(keys), scan, func(c chain) { chains.put(c.eventKey, c.text) })
	}
}

func eventKeyColumns(keys []eventKey) []any {
	return []any{column(keys, func(k eventKey) string { return k.account }), column(keys, func(k eventKey) int64 { return k.seq })}
}

func (l *Ledger) paymentMandate(ctx context.Context, a *Attempt) (string, error) {
	return one(ctx, l, pgx.RowToAddrOf[string], `SELECT payment_mandate FROM events WHERE account = $1 AND seq = $2`, a.Account, a.Seq)
}

// An EventFilter selects events of one account; the account "" has the service's own.
type EventFilter struct {
	Account   string
	AttemptID string
	MandateID string

	NewestFirst bool
}

// Events lists events, oldest first unless the filter says otherwise.
func (l *Ledger) Events(ctx context.Context, filter EventFilter, page Page) ([]*Event, string, error) {
	last, beyond, order := int64(0), `>`, ` ORDER BY seq`
	if filter.NewestFirst {
		last, beyond, order = math.MaxInt64, `<`, ` ORDER BY seq DESC`
	}
	if err := page.Position(&last); err != nil {
		return nil, "", err
	}
	where := &conditions{}
	where.add(`account = %s AND seq `+beyond+` %s`, filter.Account, last)
	where.equal(`attempt_id`, filter.AttemptID)
	if err := l.underMandate(ctx, where, filter.MandateID); err != nil {
		return nil, "", err
	}
	return list(ctx, l, page, scanEvent, func(e *Event) int64 { return e.Seq },
		selectEvents+` WHERE `+where.String()+order, where.args)
}
