package budget

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// invariants are queries for what must never exist. They share no code with the ledger,
// nor with Check, so each of the two is a witness against the other.
var invariants = map[string]string{
	"counters that differ from the attempts": `
		SELECT m.id FROM mandates m, LATERAL (
			SELECT count(*) AS uses, count(*) FILTER (WHERE late) AS late_uses,
			       coalesce(sum(counted) FILTER (WHERE state = 'succeeded'), 0) AS settled,
			       coalesce(sum(counted) FILTER (WHERE state <> 'succeeded'), 0) AS reserved,
			       coalesce(sum(counted) FILTER (WHERE late), 0) AS late_settled
			FROM (SELECT *, CASE WHEN m.budget_max IS NULL THEN 0 ELSE amount END AS counted FROM live WHERE m.id = ANY(mandate_ids)) a) t
		WHERE (m.uses, m.late_uses, m.settled, m.reserved, m.late_settled) <> (t.uses, t.late_uses, t.settled, t.reserved, t.late_settled)`,
	"limits passed but by late successes": `
		SELECT m.id FROM mandates m JOIN live a ON m.id = ANY(a.mandate_ids) AND NOT a.late
		GROUP BY m.id, budget_max, max_uses HAVING sum(amount) > budget_max OR count(*) > max_uses`,
	"money held outside its mandate's account": `
		SELECT a.id FROM live a, unnest(mandate_ids) AS m(id) WHERE (a.account, m.id) NOT IN (SELECT account, id FROM mandate_routes)`,
	"purchases with two live attempts": `SELECT transaction_id FROM live WHERE NOT late GROUP BY account, transaction_id HAVING count(*) > 1`,
	"carts with two live attempts":     `SELECT cart FROM live WHERE NOT late AND cart <> '' GROUP BY account, cart HAVING count(*) > 1`,
	"accounts with gaps in their events": `
		SELECT account FROM accounts FULL JOIN events USING (account)
		GROUP BY account, last_seq HAVING (count(seq), max(seq)) IS DISTINCT FROM (last_seq, last_seq)`,
	"accounts that miscount unknown attempts": `
		SELECT account FROM accounts c WHERE unknown <> (SELECT count(*) FROM live WHERE account = c.account AND state = 'unknown')`,
	"attempts whose state is not their last event": `
		SELECT id FROM attempts a WHERE 'attempt.' || state IS DISTINCT FROM
			(SELECT type FROM events WHERE account = a.account AND attempt_id = a.id AND attempt_id <> '' AND type LIKE 'attempt.%' ORDER BY seq DESC LIMIT 1)`,
	"attempts without their evidence": `
		SELECT id FROM attempts a LEFT JOIN events e USING (account, seq) WHERE e.attempt_id IS DISTINCT FROM id OR payment_mandate = ''`,
	"totals that differ from the attempts": `
		SELECT account || ' ' || name FROM (
			SELECT account, name, count, amount FROM totals WHERE account <> ''
			UNION ALL SELECT c.* FROM total_changes, unnest(accounts, names, counts, amounts) AS c
			UNION ALL SELECT account, currency, -1, -amount FROM live
			UNION ALL SELECT account, details->'ending'->>'reason', -1, 0 FROM attempts WHERE state = 'refused') t
		GROUP BY account, name HAVING sum(count) <> 0 OR sum(amount) <> 0`,
	"deadlines out of place":    `SELECT id FROM attempts WHERE (deadline IS NOT NULL) <> (state IN ('review', 'pending', 'submitted', 'unknown'))`,
	"secrets in events":         `SELECT type FROM events WHERE data::text ~ '"(pm|mt)_'`,
	"credentials kept too long": `SELECT id FROM attempts WHERE details->'credential' IS NOT NULL AND state NOT IN ('submitted', 'unknown')`,
}

func (w *world) audit() {
	const live = `WITH live AS (SELECT * FROM attempts WHERE state NOT IN ('refused', 'failed', 'expired', 'cancelled')) `
	for what, sql := range invariants {
		if found, err := all(context.Background(), w.Ledger, pgx.RowTo[string], live+sql); err != nil || len(found) > 0 {
			w.t.Errorf("%s: %v, error %v", what, found, err)
		}
	}
	if found := w.differences(); len(found) > 0 {
		w.t.Errorf("the check found %q", found)
	}
}

// dump is every row of the ledger, to show that something left no trace.
func (w *world) dump() []string {
	w.t.Helper()
	rows, err := all(w.t.Context(), w.Ledger, pgx.RowTo[string], `
		SELECT t::text FROM accounts t UNION ALL SELECT t::text FROM mandates t UNION ALL SELECT t::text FROM attempts t
		UNION ALL SELECT t::text FROM events t UNION ALL SELECT t::text FROM exceptions t
		UNION ALL SELECT t::text FROM attempt_routes t UNION ALL SELECT t::text FROM mandate_routes t ORDER BY 1`)
	w.check(err)
	return rows
}

func (w *world) leavesNoTrace(steps func()) {
	w.t.Helper()
	before := w.dump()
	steps()
	w.equal("the ledger's rows", w.dump(), before)
}
