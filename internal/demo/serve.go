package demo

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier"
)

const (
	day = 24 * time.Hour
	// patience is the life of a token and the wait for a receipt: long, so that holds outlast a visit.
	patience = 2 * day
)

// Serve plays a month that ends at the present, calls ready with the service's URL and an admin's key,
// and serves on loopback until ctx ends. Then it removes the service and its data.
func Serve(ctx context.Context, listen string, log *slog.Logger, ready func(url, key string)) error {
	if err := sandbox.CheckListen(listen); err != nil {
		return err
	}
	end, clock := time.Now().UTC(), &clock{}
	clock.set(end.Add(-(monthDays + 1) * day))
	service := verifier.Config{Log: log, Now: clock.now, TokenTTL: patience, ReceiptTimeout: patience, MaxUnknownAge: monthDays * day}
	return host(ctx, listen, service, func(ctx context.Context, url, adminKey string) error {
		key, err := playMonth(ctx, url, adminKey, clock, end)
		if err != nil {
			return err
		}
		clock.release()
		ready(url, key)
		<-ctx.Done()
		return nil
	})
}

// A clock stands where it was set, until it is released to real time.
type clock struct{ stopped atomic.Pointer[time.Time] }

func (c *clock) now() time.Time {
	if t := c.stopped.Load(); t != nil {
		return *t
	}
	return time.Now()
}

// set never goes back.
func (c *clock) set(t time.Time) {
	if was := c.stopped.Load(); was == nil || t.After(*was) {
		c.stopped.Store(&t)
	}
}

func (c *clock) release() { c.stopped.Store(nil) }
