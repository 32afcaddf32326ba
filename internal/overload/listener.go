package overload

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// A listener keeps a bounded number of connections. Past that it closes the stalest,
// for if it stopped accepting, whoever came first could shut everyone else out.
type listener struct {
	net.Listener
	capacity int
	turns    atomic.Int64 // orders the connections by their latest use

	mu   sync.Mutex
	open map[*conn]struct{}
}

// Listen bounds a server's connections, and their requests' header lines. The server must serve the result.
func Listen(server *http.Server, inner net.Listener, capacity int) net.Listener {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	server.ConnState = func(c net.Conn, state http.ConnState) { c.(*conn).enter(state) }
	return &listener{Listener: inner, capacity: capacity, open: map[*conn]struct{}{}}
}

type connKey struct{}

// Favour makes a request's connection one of the last to be closed for room, until the request ends.
func Favour(request context.Context) {
	if c, ok := request.Value(connKey{}).(*conn); ok {
		c.rank.Or(favoured)
	}
}

func (l *listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: inner, listener: l}
	c.enter(http.StateNew)
	if stalest := l.add(c); stalest != nil {
		_ = stalest.Close() // its peer may have been first
	}
	return c, nil
}

// add returns the connection that must make room, if any.
func (l *listener) add(newcomer *conn) (stalest *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.capacity {
		for c := range l.open {
			if stalest == nil || c.rank.Load() < stalest.rank.Load() {
				stalest = c
			}
		}
	}
	l.open[newcomer] = struct{}{}
	return stalest
}

func (l *listener) remove(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}
