package overload

import (
	"bytes"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
)

const (
	// maxHeaderLines matters because net/http bounds only a header's bytes, and
	// thousands of tiny lines parse into a map of many times their size.
	maxHeaderLines = 100
	// favoured is the bit that puts a rank above every turn.
	favoured = 1 << 62
)

var errHeaderLines = errors.New("too many header lines")

type conn struct {
	net.Conn // of plain text
	socket   net.Conn
	listener *listener
	rank     atomic.Int64 // the lowest is closed first

	inHeader atomic.Bool
	lines    int
	inLine   bool // the line being read has text
}

func (c *conn) enter(state http.ConnState) {
	c.rank.Store(c.listener.turns.Add(1))
	awaitsHeader := state == http.StateNew || state == http.StateIdle
	if awaitsHeader {
		c.lines, c.inLine = 0, false
	}
	c.inHeader.Store(awaitsHeader)
}

func (c *conn) favour() { c.rank.Or(favoured) }

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.inHeader.Load() && c.countLines(p[:n]) > maxHeaderLines {
		return 0, errHeaderLines
	}
	return n, err
}

// countLines stops at the blank line that ends the header: the same read may bring some of the body.
func (c *conn) countLines(text []byte) int {
	for line := range bytes.Lines(text) {
		c.inLine = c.inLine || len(bytes.TrimRight(line, "\r\n")) > 0
		switch {
		case line[len(line)-1] != '\n':
		case c.inLine:
			c.lines, c.inLine = c.lines+1, false
		case c.lines > 0 && c.lines <= maxHeaderLines: // past the limit, every later read must fail too
			c.inHeader.Store(false)
			return c.lines
		}
	}
	return c.lines
}

func (c *conn) Close() error {
	defer c.listener.remove(c) // it counts for as long as TLS takes to say goodbye
	return c.Conn.Close()
}

// evict skips TLS's goodbye, which waits for a peer that does not read.
func (c *conn) evict() {
	c.listener.remove(c)
	_ = c.socket.Close() // its peer may have been first
}

// CloseWrite lets net/http end a reply cleanly while the request is still arriving.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}
