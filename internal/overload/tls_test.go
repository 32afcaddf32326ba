package overload

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/tlstest"
)

func expectClosed(t *testing.T, c net.Conn) {
	t.Helper()
	_ = c.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.ReadAll(c); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server kept the connection")
	}
}

func TestAHandshakeThatNeverComesTimesOut(t *testing.T) {
	expectClosed(t, serve(t, 2, tlstest.NewCA().Server(), 10*time.Millisecond)())
}

func TestAHandshakeThatNeverComesMakesRoom(t *testing.T) {
	dial := serve(t, 1, tlstest.NewCA().Server(), time.Hour)
	silent := dial()
	dial()
	expectClosed(t, silent)
}

func TestAHugeHandshakeIsNotBuffered(t *testing.T) {
	c := serve(t, 2, tlstest.NewCA().Server(), time.Hour)()
	// Two of the records of a ClientHello that claims 60 KiB.
	record := slices.Concat([]byte{22, 3, 1, 0x40, 0}, []byte{1, 0, 0xf0, 0}, make([]byte, 16<<10-4))
	_, _ = c.Write(slices.Repeat(record, 2))
	expectClosed(t, c)
}

func TestPlainHTTPIsToldToUseTLS(t *testing.T) {
	expect(t, serve(t, 2, tlstest.NewCA().Server(), time.Hour)(), postLines+"\r\n", http.StatusBadRequest)
}

func TestALargeBodyPasses(t *testing.T) {
	withAndWithoutTLS(t, 2, func(t *testing.T, dial func() net.Conn) {
		expect(t, dial(), postLines+"Content-Length: 1048576\r\n\r\n"+strings.Repeat("x", 1<<20), http.StatusOK)
	})
}
