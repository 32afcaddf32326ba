package overload

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// A listener keeps a bounded number of connections. Past that it closes the stalest,
// for if it stopped accepting, whoever came first could shut everyone else out.
type listener struct {
	net.Listener
	server   *http.Server
	tls      *tls.Config // nil for plain HTTP
	capacity int
	turns    atomic.Int64 // orders the connections by their latest use

	mu   sync.Mutex
	open map[*conn]struct{}
}

// Listen bounds a server's connections, and their requests' header lines. The server must serve the result.
// If it has a TLSConfig, the result speaks TLS, and the server needs an ErrorLog and a ReadHeaderTimeout for the handshakes.
func Listen(server *http.Server, inner net.Listener, capacity int) net.Listener {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	server.ConnState = func(c net.Conn, state http.ConnState) { c.(ranked).enter(state) }
	return &listener{Listener: inner, server: server, tls: server.TLSConfig, capacity: capacity, open: map[*conn]struct{}{}}
}

type connKey struct{}

// ranked is a [conn], with TLS or without.
type ranked interface {
	enter(http.ConnState)
	favour()
}

// Favour makes a request's connection one of the last to be closed for room, until the request ends.
func Favour(request context.Context) {
	if c, ok := request.Value(connKey{}).(ranked); ok {
		c.favour()
	}
}

func (l *listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: inner, socket: inner, listener: l}
	c.enter(http.StateNew)
	if stalest := l.add(c); stalest != nil {
		stalest.evict()
	}
	if l.tls != nil {
		return secure(c, l.tls, l.server), nil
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
