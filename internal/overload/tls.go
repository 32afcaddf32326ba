package overload

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
)

// maxUnopened is a little more than the largest TLS record. It matters because
// crypto/tls would buffer 256 KiB of a handshake message, and a peer can start one at any time.
const maxUnopened = 20 << 10

var errUnopened = errors.New("too much TLS data with no request in it")

// A tlsConn has TLS beneath its [conn], which must count the lines of plain text.
// net/http then takes it for a plain connection, and so leaves it the handshake.
type tlsConn struct {
	*conn
	session *tls.Conn
	wire    *wire
	server  *http.Server
}

func secure(c *conn, config *tls.Config, server *http.Server) *tlsConn {
	w := &wire{Conn: c.socket}
	session := tls.Server(w, config)
	c.Conn = session
	return &tlsConn{conn: c, session: session, wire: w, server: server}
}

// ConnectionState is what net/http calls first, on the connection's own goroutine. After a failed handshake, every read fails.
func (c *tlsConn) ConnectionState() tls.ConnectionState {
	ctx, cancel := context.WithTimeout(context.Background(), c.server.ReadHeaderTimeout)
	defer cancel()
	if err := c.session.HandshakeContext(ctx); err != nil {
		c.explain(err)
	}
	c.wire.unopened = 0
	return c.session.ConnectionState()
}

func (c *tlsConn) explain(err error) {
	if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok && notTLS.Conn != nil {
		_, _ = io.WriteString(c.socket, "HTTP/1.0 400 Bad Request\r\n\r\nThis address speaks TLS: use https.\n") // the peer may have left
	}
	if !errors.Is(err, io.EOF) { // a load balancer's check connects and leaves
		c.server.ErrorLog.Printf("TLS handshake with %s failed: %.200s", c.RemoteAddr(), err)
	}
}

func (c *tlsConn) Read(p []byte) (int, error) {
	n, err := c.conn.Read(p)
	if n > 0 {
		c.wire.unopened = 0
	}
	return n, err
}

// A wire bounds what TLS reads from a socket without yielding any plain text.
type wire struct {
	net.Conn
	unopened int
}

func (w *wire) Read(p []byte) (int, error) {
	if w.unopened == maxUnopened {
		return 0, errUnopened
	}
	n, err := w.Conn.Read(p[:min(len(p), maxUnopened-w.unopened)])
	w.unopened += n
	return n, err
}
