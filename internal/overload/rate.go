package overload

import (
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

const maxSenders = 1 << 15

// A Limiter gives each sender a rate, with a burst of one second's worth.
// It remembers the most recent senders; a forgotten one starts with a full burst.
type Limiter[Sender comparable] struct {
	perSecond int
	buckets   *lru.Cache[Sender, *rate.Limiter]
}

// NewLimiter returns a limiter that knows no sender.
func NewLimiter[Sender comparable](perSecond int) *Limiter[Sender] {
	buckets, _ := lru.New[Sender, *rate.Limiter](maxSenders) // fails only for a size below 1
	return &Limiter[Sender]{perSecond: perSecond, buckets: buckets}
}

// Allow counts a call, and reports whether it is within the sender's rate.
func (l *Limiter[Sender]) Allow(sender Sender, now time.Time) bool {
	bucket, ok := l.buckets.Get(sender)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond)
		if rival, lost, _ := l.buckets.PeekOrAdd(sender, bucket); lost {
			bucket = rival
		}
	}
	return bucket.AllowN(now, 1)
}

// Knows reports whether the limiter remembers a call by the sender.
func (l *Limiter[Sender]) Knows(sender Sender) bool { return l.buckets.Contains(sender) }

// Forget drops what the limiter remembers of the sender.
func (l *Limiter[Sender]) Forget(sender Sender) { l.buckets.Remove(sender) }

// Network returns the sender behind a socket's "host:port": an IPv4 address, or the
// /64 of an IPv6 one, since a host picks freely within that. Any other socket is the zero Prefix.
func Network(remote string) netip.Prefix {
	socket, _ := netip.ParseAddrPort(remote)
	address := socket.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}
