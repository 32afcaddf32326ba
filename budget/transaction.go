package budget

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"

	"github.com/jackc/pgx/v5"
)

// The planner may only look rows up by index, whatever size the tables had when it
// planned. A replica that freezes gives up its turn, and a commit is always flushed.
// Citus must run all of a worker's statements on one connection, so that an account is read in one
// snapshot. It opens one more for each shard to ship rows, and keeping those halves a batch's cost.
const readHeader = `
SELECT paused, has_webhooks, sharded
FROM service,
     set_config('plan_cache_mode', CASE WHEN sharded THEN 'force_custom_plan' ELSE 'force_generic_plan' END, true) a,
     set_config('enable_seqscan', 'off', true) b,
     set_config('enable_bitmapscan', 'off', true) c,
     set_config('enable_sort', 'off', true) d,
     set_config('enable_memoize', 'off', true) e,
     set_config('jit', 'off', true) f,
     set_config('idle_in_transaction_session_timeout', '5s', true) g,
     set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true) h,
     set_config('citus.multi_shard_modify_mode', 'sequential', true) i,
     set_config('citus.max_cached_conns_per_worker', '16', false) j`

// A transaction joins a book to a connection.
type transaction struct {
	ctx    context.Context
	ledger *Ledger
	conn   *pgx.Conn
	book   *book
	next   *pgx.Batch // the statements of the next round trip

	hasWebhooks bool
}

// withTransaction lends use a connection and an empty book, and returns what aborted it.
func (l *Ledger) withTransaction(ctx context.Context, use func(*transaction)) (err error) {
	conn, err := l.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // closes a connection that is still in a transaction, which rolls it back
	defer recoverInto(&err)

	tx := &transaction{ctx: ctx, ledger: l, conn: conn.Conn(), next: &pgx.Batch{}}
	tx.book = newBook(&l.config, func() { tx.load() })
	tx.book.tally = tx.tally
	use(tx)
	return nil
}

// run decides a part once. A crash at any point stores all of it or none.
func (tx *transaction) run(p part) {
	tx.book.routes.rows, tx.book.owners.rows = maps.Clone(p.routes), maps.Clone(p.owners)
	tx.begin(p.turn)
	for loaded := true; loaded; loaded = tx.load() {
		for _, j := range p.jobs {
			j.gather(tx.book)
		}
	}
	tx.book.now = tx.ledger.now()
	for _, j := range p.jobs {
		j.decide(tx.book)
	}
	tx.commit()
}

func (tx *transaction) begin(t turn) {
	tx.next.Queue(`BEGIN ISOLATION LEVEL SERIALIZABLE`)
	tx.next.Queue(`LOCK TABLE ` + string(t) + ` IN EXCLUSIVE MODE`)
	tx.next.Queue(readHeader).QueryRow(func(row pgx.Row) error {
		var sharded bool
		err := row.Scan(&tx.book.paused, &tx.hasWebhooks, &sharded)
		if sharded {
			tx.ledger.sharded.Store(true)
		}
		return err
	})
}

// load fetches all that the book wants in one round trip, and reports whether there was anything.
func (tx *transaction) load() bool {
	tx.loadRoutes()
	tx.loadAccounts()
	tx.loadMandates()
	tx.loadAttempts()
	tx.loadOrders()
	tx.loadPayees()
	tx.loadEvents()
	tx.loadChains()
	tx.loadExceptions()
	if tx.next.Len() == 0 {
		return false
	}
	tx.send()
	return true
}

func (tx *transaction) commit() {
	tx.storeAccounts()
	tx.storeMandates()
	tx.storeAttempts()
	tx.storeOrders()
	tx.storePayees()
	tx.storeRoutes()
	tx.storeEvents()
	tx.storeExceptions()
	tx.storeTotals()
	tx.storeOutbox()
	tx.storeLogQueue()
	for _, statement := range tx.book.statements {
		tx.next.Queue(statement.SQL, statement.Args...)
	}
	tx.next.Queue(`COMMIT`)
	tx.send()
}

func (tx *transaction) send() {
	batch := tx.next
	tx.next = &pgx.Batch{}
	abortOn(tx.conn.SendBatch(tx.ctx, batch).Close())
}

// An abort unwinds the operations of a transaction that cannot go on, which
// keeps the database's failures out of the rules.
type abort struct{ err error }

func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func recoverInto(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abort:
		*err = cause.err
	default:
		*err = defect{fmt.Errorf("panic: %v\n%s", cause, debug.Stack())}
	}
}
