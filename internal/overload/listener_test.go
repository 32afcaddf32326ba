package overload

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// serve runs a server that favours every request, and answers it once its body has come.
func serve(t *testing.T, capacity int) (dial func() net.Conn) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		Favour(r.Context())
		_, _ = io.Copy(io.Discard, r.Body)
	}))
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

func TestTheStalestConnectionMakesRoom(t *testing.T) {
	dial := serve(t, 3)
	busy := dial()
	expect(t, busy, postLines+"Expect: 100-continue\r\nContent-Length: 1\r\n\r\n", http.StatusContinue)
	stale, recent := dial(), dial()
	expect(t, dial(), postLines+"\r\n", http.StatusOK)
	expect(t, stale, postLines+"\r\n", 0)
	expect(t, recent, postLines+"\r\n", http.StatusOK)
	expect(t, busy, "x", http.StatusOK)
}

func TestHeaderLinesAreBoundedAndABodysAreNot(t *testing.T) {
	dial := serve(t, 2)
	c := dial()
	longest := postLines + strings.Repeat("A: b\r\n", maxHeaderLines-3) + "Content-Length: 9000\r\n\r\n" + strings.Repeat("x\n", 4500)
	expect(t, c, longest, http.StatusOK)
	expect(t, c, longest, http.StatusOK)
	tooLong := postLines + strings.Repeat("A: b\r\n", maxHeaderLines-1) + "\r\n"
	expect(t, c, tooLong, 0) // net/http drops a reused connection whose first read fails
	expect(t, dial(), tooLong, http.StatusBadRequest)
}
