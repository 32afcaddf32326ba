package overload

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestAPoolQueuesAndThenRefuses(t *testing.T) {
	pool := NewPool(10, 1, time.Hour)
	first, _ := pool.Take(t.Context(), 10)
	served := make(chan bool)
	go func() {
		_, ok := pool.Take(t.Context(), 6)
		served <- ok
	}()
	for pool.waiting.Load() == 0 {
		runtime.Gosched()
	}
	if _, ok := pool.Take(t.Context(), 1); ok {
		t.Error("a full queue took another")
	}
	first.Return()
	first.Return()
	if !<-served {
		t.Error("the one in the queue was not served")
	}
	gone, leave := context.WithCancel(t.Context())
	leave()
	if _, ok := pool.Take(gone, 5); ok {
		t.Error("the pool lent 11 of 10")
	}
	pool.patience = time.Millisecond
	if _, ok := pool.Take(t.Context(), 5); ok || pool.waiting.Load() != 0 {
		t.Errorf("after the wait: lent %t, with %d waiting", ok, pool.waiting.Load())
	}
}

func TestALimiterCountsEachSenderInBoundedMemory(t *testing.T) {
	limiter, now := NewLimiter[int](2), time.Unix(1, 0)
	later := now.Add(time.Second / 2)
	got := []bool{limiter.Allow(0, now), limiter.Allow(0, now), limiter.Allow(0, now), limiter.Allow(1, now), limiter.Allow(0, later), limiter.Allow(0, later)}
	if want := []bool{true, true, false, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("allowed %v, want %v", got, want)
	}
	for sender := range 2 * maxSenders {
		limiter.Allow(sender, now)
	}
	if n := limiter.buckets.Len(); n != maxSenders {
		t.Errorf("it remembers %d senders", n)
	}
}

func TestNetwork(t *testing.T) {
	for remote, want := range map[string]string{
		"192.0.2.7:1": "192.0.2.7/32", "[::ffff:192.0.2.7]:2": "192.0.2.7/32",
		"[2001:db8:1:2:3::4]:1": "2001:db8:1:2::/64", "[fe80::1%eth0]:1": "fe80::/64", "@": "invalid Prefix",
	} {
		if got := Network(remote).String(); got != want {
			t.Errorf("%s is in %s, want %s", remote, got, want)
		}
	}
}

func TestABacklogCutsOffTheOldest(t *testing.T) {
	backlog := NewBacklog(10)
	var cut []string
	add := func(name string, size int) func() { return backlog.Add(size, func() { cut = append(cut, name) }) }
	add("read", 9)()
	for _, done := range []func(){add("a", 4), add("b", 4), add("c", 4), add("d", 2)} {
		done()
	}
	add("alone", 11)()
	if !slices.Equal(cut, []string{"a"}) || backlog.free != 10 {
		t.Errorf("cut %v, with %d free", cut, backlog.free)
	}
}
