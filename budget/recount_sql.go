package budget

import (
	"fmt"
	"strings"
)

// The check states in SQL what must be true of the rows. It shares no arithmetic
// with the writer, so that one mistake cannot hide itself.

// A comparison is a query whose rows have an account, a subject and what the fields need.
type comparison struct {
	name   string
	rows   string
	fields []field
}

// A field is two SQL expressions that must be equal.
type field struct{ name, stored, expected string }

// atMost is a field that must not pass a limit, if there is one.
func atMost(name, value, limit string) field {
	return field{name, value, fmt.Sprintf(`CASE WHEN %[1]s > %[2]s THEN 'at most ' || %[2]s ELSE (%[1]s)::text END`, value, limit)}
}

// sql returns the query for the differences among the accounts from $1 and before $2.
func (c comparison) sql() string {
	values := column(c.fields, func(f field) string {
		return fmt.Sprintf(`('%s', (%s)::text, (%s)::text)`, f.name, f.stored, f.expected)
	})
	return groupViews + `
SELECT account, subject, field, coalesce(stored, 'none'), coalesce(expected, 'none')
FROM (` + c.rows + ` OFFSET 0) found, LATERAL (VALUES ` + strings.Join(values, ", ") + `) f(field, stored, expected)
WHERE stored IS DISTINCT FROM expected`
}

// readable lets PostgreSQL take a json column apart even if some text in it holds U+0000.
func readable(column string) string {
	return `replace(` + column + `::text, '\u0000', '\u0001')::json`
}

const inGroup = ` WHERE account >= $1 AND ($2::text IS NULL OR account < $2)`

// groupViews are the group's rows. A move is an event that changed an attempt's state.
var groupViews = `
WITH its_accounts AS NOT MATERIALIZED (SELECT * FROM accounts` + inGroup + `),
its_mandates AS NOT MATERIALIZED (SELECT * FROM mandates` + inGroup + `),
its_attempts AS NOT MATERIALIZED (SELECT * FROM attempts` + inGroup + `),
its_payees AS NOT MATERIALIZED (SELECT * FROM payees` + inGroup + `),
its_events AS NOT MATERIALIZED (SELECT * FROM events` + inGroup + `),
live AS NOT MATERIALIZED (SELECT * FROM its_attempts WHERE state NOT IN ('refused', 'failed', 'expired', 'cancelled')),
moves AS NOT MATERIALIZED (
    SELECT account, seq, attempt_id, mandate_ids, substr(type, 9) AS state, d.payment_id, d.counters,
           coalesce((d.amount->>'amount')::bigint, 0) AS amount, coalesce(d.amount->>'currency', '') AS currency,
           lag(substr(type, 9), 1, '') OVER life AS was, lead(seq) OVER life IS NULL AS last,
           first_value(seq) OVER life AS first_seq
    FROM its_events, json_to_record(` + readable("data") + `) d(amount json, payment_id text, counters json)
    WHERE type IN ('attempt.` + strings.Join(column(States, func(s State) string { return string(s) }), `', 'attempt.`) + `')
    WINDOW life AS (PARTITION BY account, attempt_id ORDER BY seq))`

var comparisons = []comparison{
	mandateCounters, useTimes, accountCounters, windowTotals, knownPayees, refundRecords, livePerPurchase, attemptHistories, eventCounters,
}
