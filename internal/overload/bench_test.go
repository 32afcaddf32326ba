package overload

import (
	"testing"
	"time"
)

// BenchmarkAdmission is what an ordinary request with a familiar key asks of a limiter and a pool.
func BenchmarkAdmission(b *testing.B) {
	limiter, pool, ctx := NewLimiter[uint64](1e9), NewPool(2<<20, 1, time.Second), b.Context()
	b.ReportAllocs()
	for b.Loop() {
		limiter.Knows(1)
		limiter.Allow(1, time.Now())
		loan, _ := pool.Take(ctx, 2<<10)
		loan.Return()
	}
}
