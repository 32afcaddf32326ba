package budget

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/jackc/pgx/v5"
)

// The lock comes before the first query, and so before the snapshot: writers then
// queue rather than abort each other. It is only for speed. The invariants stand
// on the isolation level, on the rows that each change updates, and on unique keys.
var begin = []string{
	`BEGIN ISOLATION LEVEL SERIALIZABLE`,
	`LOCK TABLE writer_turn IN EXCLUSIVE MODE`,
}

// The planner may only look rows up by index, whatever size the tables had when it
// planned. A replica that freezes gives up its turn, and a commit is always flushed.
const readHeader = `
SELECT paused, has_webhooks
FROM service,
     set_config('plan_cache_mode', 'force_generic_plan', true) a,
     set_config('enable_seqscan', 'off', true) b,
     set_config('enable_bitmapscan', 'off', true) c,
     set_config('enable_sort', 'off', true) d,
     set_config('enable_memoize', 'off', true) e,
     set_config('jit', 'off', true) f,
     set_config('idle_in_transaction_session_timeout', '5s', true) g,
     set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true) h`

// A transaction joins a book to a connection.
type transaction struct {
	ctx  context.Context
	conn *pgx.Conn
	book *book
	next *pgx.Batch // the statements of the next round trip

	hasWebhooks bool
}

// transact runs a batch once. A crash at any point stores all of it or none.
func (l *Ledger) transact(ctx context.Context, batch []*job) (err error) {
	conn, err := l.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // closes a connection that is still in a transaction, which rolls it back
	defer recoverInto(&err)

	tx := &transaction{ctx: ctx, conn: conn.Conn(), next: &pgx.Batch{}}
	tx.book = newBook(&l.config, func() { tx.load() })
	tx.book.tally = tx.tally
	tx.begin()
	for loaded := true; loaded; loaded = tx.load() {
		for _, j := range batch {
			j.gather(tx.book)
		}
	}
	tx.book.now = l.now()
	for _, j := range batch {
		j.decide(tx.book)
	}
	tx.commit()
	return nil
}

func (tx *transaction) begin() {
	for _, statement := range begin {
		tx.next.Queue(statement)
	}
	tx.next.Queue(readHeader).QueryRow(func(row pgx.Row) error { return row.Scan(&tx.book.paused, &tx.hasWebhooks) })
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
