package servicetest

import (
	"sync/atomic"
	"time"
)

// A Clock stands at noon on 2 March 2026 until it is moved.
type Clock struct{ elapsed atomic.Int64 }

// Now returns the time.
func (c *Clock) Now() time.Time {
	return time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock. [Service.Advance] also applies deadlines.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }
