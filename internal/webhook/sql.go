package webhook

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/mandated-ap2/mandated/budget"
)

const statementTimeout = 10 * time.Second

const (
	selectQueues   = `SELECT queue FROM webhooks`
	selectEndpoint = `SELECT id, queue, url, secret FROM webhooks WHERE queue = $1`
)

// query is planned afresh each time: the outbox goes from empty to large and back.
func query[R any](ctx context.Context, d *Dispatcher, scan pgx.RowToFunc[R], sql string, args ...any) ([]R, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	d.database.Lock()
	defer d.database.Unlock()
	rows, _ := d.pool.Query(ctx, sql, budget.Afresh(args...)...) // CollectRows reports the error
	return pgx.CollectRows(rows, scan)
}

func (d *Dispatcher) exec(ctx context.Context, sql string, args ...any) error {
	_, err := query(ctx, d, pgx.RowTo[struct{}], sql, args...)
	return err
}

// Of two replicas that pick the same message, the second finds that due_at has
// changed. SKIP LOCKED would do the same, but not across shards.
const leaseMessages = `
UPDATE outbox o SET due_at = $3
FROM (SELECT account, seq, queue, due_at FROM outbox WHERE queue = $1 AND due_at <= $2 ORDER BY due_at LIMIT $4) due
WHERE (o.account, o.seq, o.queue) = (due.account, due.seq, due.queue) AND o.due_at IS NOT DISTINCT FROM due.due_at
RETURNING o.account, o.seq, o.id, o.payload, o.tries, due.due_at`

// lease takes the messages that have been due longest. After a crash they are due again when the lease ends.
func (d *Dispatcher) lease(ctx context.Context, to endpoint) (b *batch, err error) {
	now := d.now()
	b = &batch{endpoint: to, leasedUntil: now.Add(leaseTime)}
	b.messages, err = query(ctx, d, func(row pgx.CollectableRow) (*message, error) {
		var m message
		return &m, row.Scan(&m.account, &m.seq, &m.id, &m.payload, &m.tries, &m.dueAt)
	}, leaseMessages, to.Queue, now, b.leasedUntil, batchSize)
	return b, err
}

const deleteDelivered = `
DELETE FROM outbox o USING unnest($1::text[], $2::bigint[]) AS m(account, seq)
WHERE (o.account, o.seq, o.queue) = (m.account, m.seq, $3)`

// Only the holder of the lease may put a message back.
const putBack = `
UPDATE outbox o
SET due_at = m.due_at, tries = m.tries, tried_at = coalesce(m.tried_at, o.tried_at), last_error = coalesce(nullif(m.failure, ''), o.last_error)
FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], $4::integer[], $5::timestamptz[], $6::text[]) AS m(account, seq, due_at, tries, tried_at, failure)
WHERE (o.account, o.seq, o.queue) = (m.account, m.seq, $7) AND o.due_at IS NOT DISTINCT FROM $8`

// settle stores a batch's outcomes, also during a shutdown. If it cannot, the messages are sent again.
func (d *Dispatcher) settle(ctx context.Context, b *batch) error {
	ctx = context.WithoutCancel(ctx)
	if c := columnsOf(b.messages, true); len(c.seqs) > 0 {
		if err := d.exec(ctx, deleteDelivered, c.accounts, c.seqs, b.endpoint.Queue); err != nil {
			return err
		}
	}
	if c := columnsOf(b.messages, false); len(c.seqs) > 0 {
		return d.exec(ctx, putBack, c.accounts, c.seqs, c.dueAt, c.tries, c.triedAt, c.failures, b.endpoint.Queue, b.leasedUntil)
	}
	return nil
}

type columns struct {
	accounts, failures []string
	seqs               []int64
	tries              []int
	dueAt, triedAt     []zeronull.Timestamptz
}

func columnsOf(messages []*message, delivered bool) (c columns) {
	for _, m := range messages {
		if m.delivered == delivered {
			c.accounts, c.seqs = append(c.accounts, m.account), append(c.seqs, m.seq)
			c.failures, c.tries = append(c.failures, m.failure), append(c.tries, m.tries)
			c.dueAt, c.triedAt = append(c.dueAt, zeronull.Timestamptz(m.dueAt)), append(c.triedAt, zeronull.Timestamptz(m.triedAt))
		}
	}
	return c
}

const sweepSize = 2000

const sweepQueue = `
DELETE FROM outbox WHERE (account, seq, queue) IN (SELECT account, seq, queue FROM outbox WHERE queue = $1 LIMIT $2) RETURNING seq`

// Sweep removes some of the messages that deleted endpoints have left.
func (d *Dispatcher) Sweep(ctx context.Context) error {
	queues, err := query(ctx, d, pgx.RowTo[string], `SELECT queue FROM abandoned_queues LIMIT 1`)
	if err != nil || len(queues) == 0 {
		return err
	}
	if swept, err := query(ctx, d, pgx.RowTo[int64], sweepQueue, queues[0], sweepSize); err != nil || len(swept) > 0 {
		return err
	}
	return d.exec(ctx, `DELETE FROM abandoned_queues WHERE queue = $1`, queues[0])
}
