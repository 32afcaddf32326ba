package httpapi

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/internal/overload"
	"github.com/mandated-ap2/mandated/verifier"
)

const (
	mib = 1 << 20
	// smallBytes is the most that a connection may buffer, of a body or a reply, without counting it.
	smallBytes = 16 << 10
	// leastWork is what a request counts as, however short its body.
	leastWork = 2 << 10

	maxConnections = 4096
	maxLongQueue   = maxConnections
	maxShortQueue  = 256
	maxQueueWait   = 2 * time.Second
)

// A room is the memory that requests share. Each kind of request has its own part, so that none starves another.
type room struct {
	keyed, keyless lane
	quotes         lane           // of keyed calls that wait for a merchant
	lookups        *overload.Pool // of unfamiliar keys
	lists, exports *overload.Pool
	replies        *overload.Backlog
}

// A lane's pools count bytes of bodies. Work runs from parsing, through verification and the ledger, to
// the encoded reply. It can take many times a body's size, so its pools are small, and no peer sets its pace.
type lane struct{ largeBodies, largeWork, smallWork *overload.Pool }

func newRoom() *room {
	short := func(capacity int64) *overload.Pool { return overload.NewPool(capacity, maxShortQueue, maxQueueWait) }
	long := func(capacity int64) *overload.Pool { return overload.NewPool(capacity, maxLongQueue, maxQueueWait) }
	return &room{
		keyed:   lane{largeBodies: short(32 * mib), largeWork: short(1 * mib), smallWork: long(2 * mib)},
		keyless: lane{largeBodies: short(8 * mib), largeWork: short(1 * mib), smallWork: long(1 * mib)},
		quotes:  lane{largeBodies: short(8 * mib), largeWork: short(1 * mib), smallWork: long(1 * mib)},
		lookups: long(2), lists: short(2), exports: short(maxExports), replies: overload.NewBacklog(32 * mib),
	}
}

const ticketKey = "ticket"

// A ticket is one request's caller, and what the request holds of the room.
type ticket struct {
	caller       verifier.Caller
	unidentified error // why there is no caller

	room       *room
	lane       *lane
	body, work overload.Loan
}

// ticketOf returns nil for a health check, which waits for nothing.
func ticketOf(c echo.Context) *ticket {
	t, _ := c.Get(ticketKey).(*ticket)
	return t
}

func (t *ticket) awaitLargeBody(ctx context.Context, size int64) error {
	return borrow(ctx, &t.body, t.lane.largeBodies, size)
}

func (t *ticket) awaitWork(ctx context.Context, bodySize int) error {
	if bodySize > smallBytes {
		return borrow(ctx, &t.work, t.lane.largeWork, int64(bodySize))
	}
	return borrow(ctx, &t.work, t.lane.smallWork, int64(max(bodySize, leastWork)))
}

func (t *ticket) awaitList(ctx context.Context) error { return borrow(ctx, &t.work, t.room.lists, 1) }

func borrow(ctx context.Context, loan *overload.Loan, pool *overload.Pool, n int64) error {
	loan.Return()
	var ok bool
	if *loan, ok = pool.Take(ctx, n); !ok {
		return errOverloaded
	}
	return nil
}

func (t *ticket) leave() {
	t.work.Return()
	t.body.Return()
}
