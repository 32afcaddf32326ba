package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

const replyTimeout = time.Minute

// A wire is one connection to a replica. The clients share the processors that are
// being measured, so it writes requests that were made beforehand, without an http.Client.
type wire struct {
	net.Conn
	replies *bufio.Reader
	body    bytes.Buffer
}

func dial(url string) (*wire, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	return &wire{Conn: conn, replies: bufio.NewReader(conn)}, err
}

func request(method, path, key string, body []byte) []byte {
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, path, key, len(body), body)
}

// exchange returns the reply's body, which lasts until the next exchange.
func (w *wire) exchange(request []byte, want int) ([]byte, error) {
	if err := w.SetDeadline(time.Now().Add(replyTimeout)); err != nil {
		return nil, err
	}
	if _, err := w.Write(request); err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(w.replies, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	w.body.Reset()
	if _, err = w.body.ReadFrom(reply.Body); err == nil && reply.StatusCode != want {
		err = fmt.Errorf("the service answered %s, not %d: %.300s", reply.Status, want, w.body.Bytes())
	}
	return w.body.Bytes(), err
}
