package overload

import (
	"bufio"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/tlstest"
)

// serve runs a server that favours every request, and answers it once its body has come.
func serve(t *testing.T, capacity int, config *tls.Config, patience time.Duration) (dial func() net.Conn) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		Favour(r.Context())
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	server.Config.TLSConfig, server.Config.ReadHeaderTimeout, server.Config.ErrorLog = config, patience, log.New(io.Discard, "", 0)
	server.Listener = Listen(server.Config, server.Listener, capacity)
	server.Start()
	t.Cleanup(server.Close)
	return func() net.Conn {
		c, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
}

func withAndWithoutTLS(t *testing.T, capacity int, test func(t *testing.T, dial func() net.Conn)) {
	t.Run("plain", func(t *testing.T) { test(t, serve(t, capacity, nil, time.Hour)) })
	t.Run("TLS", func(t *testing.T) {
		ca := tlstest.NewCA()
		dial := serve(t, capacity, ca.Server(), time.Hour)
		test(t, func() net.Conn { return tls.Client(dial(), ca.Client()) })
	})
}

// expect sends text, and wants a reply with this status, or none for 0.
func expect(t *testing.T, c net.Conn, text string, want int) {
	t.Helper()
	_, _ = io.WriteString(c, text)
	got := 0
	if reply, err := http.ReadResponse(bufio.NewReader(c), nil); err == nil {
		got = reply.StatusCode
		_ = reply.Body.Close()
	}
	if got != want {
		t.Errorf("%.40q got %d, want %d", text, got, want)
	}
}

const postLines = "POST / HTTP/1.1\r\nHost: a\r\n"

func TestTheStalestConnectionMakesRoom(t *testing.T) { withAndWithoutTLS(t, 3, stalestMakesRoom) }

func stalestMakesRoom(t *testing.T, dial func() net.Conn) {
	busy := dial()
	expect(t, busy, postLines+"Expect: 100-continue\r\nContent-Length: 1\r\n\r\n", http.StatusContinue)
	stale, recent := dial(), dial()
	expect(t, dial(), postLines+"\r\n", http.StatusOK)
	expect(t, stale, postLines+"\r\n", 0)
	expect(t, recent, postLines+"\r\n", http.StatusOK)
	expect(t, busy, "x", http.StatusOK)
}

func TestHeaderLinesAreBoundedAndABodysAreNot(t *testing.T) {
	withAndWithoutTLS(t, 2, headerLinesAreBounded)
}

func headerLinesAreBounded(t *testing.T, dial func() net.Conn) {
	c := dial()
	longest := postLines + strings.Repeat("A: b\r\n", maxHeaderLines-3) + "Content-Length: 9000\r\n\r\n" + strings.Repeat("x\n", 4500)
	expect(t, c, longest, http.StatusOK)
	expect(t, c, longest, http.StatusOK)
	tooLong := postLines + strings.Repeat("A: b\r\n", maxHeaderLines-1) + "\r\n"
	expect(t, c, tooLong, 0) // net/http drops a reused connection whose first read fails
	expect(t, dial(), tooLong, http.StatusBadRequest)
}
