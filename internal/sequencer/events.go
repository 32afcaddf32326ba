package sequencer

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
)

// A run is an account's consecutive events. Once logged, they are the leaves from FirstLeaf on.
type run struct {
	Account                      string
	FirstSeq, LastSeq, FirstLeaf int64
}

func (r run) leafOf(seq int64) int64 { return r.FirstLeaf + seq - r.FirstSeq }

// columnsOf turns runs into arrays for unnest.
func columnsOf(runs []run) (accounts []string, firstSeqs, lastSeqs, firstLeaves []int64) {
	for _, r := range runs {
		accounts, firstLeaves = append(accounts, r.Account), append(firstLeaves, r.FirstLeaf)
		firstSeqs, lastSeqs = append(firstSeqs, r.FirstSeq), append(lastSeqs, r.LastSeq)
	}
	return accounts, firstSeqs, lastSeqs, firstLeaves
}

// A storedEvent is a row of events, and the run that asked for it.
type storedEvent struct {
	auditlog.Event
	run                      run
	paymentMandate, checkout string
}

// Whether the two large texts are read too. Either way they are hashed where they lie.
const (
	withTexts    = true
	withoutTexts = false
)

// This is the package's only statement on events, and it names no table of the log, so the two
// can be on different nodes. The inner ORDER BY keeps the planner to one index look-up for each run.
const selectEvents = `
SELECT r.place, e.* FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY AS r(account, first_seq, last_seq, place), LATERAL (
    SELECT account, seq, at, type, actor, attempt_id, mandate_ids, data,
        coalesce(encode(sha256(convert_to(nullif(payment_mandate, ''), 'UTF8')), 'hex'), '') AS payment_mandate_sha256,
        coalesce(encode(sha256(convert_to(nullif(checkout, ''), 'UTF8')), 'hex'), '') AS checkout_sha256,
        CASE WHEN $4 THEN payment_mandate ELSE '' END AS payment_mandate, CASE WHEN $4 THEN checkout ELSE '' END AS checkout
    FROM events WHERE account = r.account AND seq BETWEEN r.first_seq AND r.last_seq ORDER BY seq) e
ORDER BY r.place, e.seq`

// eachEvent visits those of the runs' events that can be read, in order. It reuses the event.
func (l *Log) eachEvent(ctx context.Context, runs []run, texts bool, visit func(*storedEvent) error) error {
	if len(runs) == 0 {
		return nil
	}
	var e storedEvent
	var place int
	var refused error
	accounts, firstSeqs, lastSeqs, _ := columnsOf(runs)
	rows, _ := l.pool.Query(ctx, selectEvents, budget.Afresh(accounts, firstSeqs, lastSeqs, texts)...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{
		&place, &e.Account, &e.Seq, &e.At, &e.Type, &e.Actor, &e.AttemptID, &e.MandateIDs, (*[]byte)(&e.Data),
		&e.PaymentMandateDigest, &e.CheckoutDigest, &e.paymentMandate, &e.checkout,
	}, func() error {
		e.run = runs[place-1]
		refused = visit(&e)
		return refused
	})
	return cmp.Or(refused, budget.Unavailable(err))
}
