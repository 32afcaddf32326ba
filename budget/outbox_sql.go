package budget

import (
	"slices"
	"time"
)

// The writer inserts into the outbox and never reads it, and those who deliver
// never write to webhooks, so neither can abort the other.
const insertMessages = `
INSERT INTO outbox (account, seq, queue, id, type, at, payload, due_at)
SELECT m.account, m.seq, w.queue, m.id, m.type, m.at, m.payload, m.at
FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::timestamptz[], $6::text[]) AS m(account, seq, id, type, at, payload)
JOIN webhooks w ON cardinality(w.types) = 0 OR w.types && ARRAY[m.type, split_part(m.type, '.', 1) || '.*']`

func (tx *transaction) storeOutbox() {
	if !tx.hasWebhooks {
		return
	}
	if rows := slices.DeleteFunc(tx.book.events.changed(inserted), func(e *Event) bool { return !e.announced() }); len(rows) > 0 {
		tx.insert(insertMessages,
			column(rows, func(e *Event) string { return e.Account }),
			column(rows, func(e *Event) int64 { return e.Seq }),
			column(rows, (*Event).messageID),
			column(rows, func(e *Event) string { return e.Type }),
			column(rows, func(e *Event) time.Time { return e.At }),
			column(rows, func(e *Event) string { return toJSON(tx.book.notice(e)) }))
	}
}
