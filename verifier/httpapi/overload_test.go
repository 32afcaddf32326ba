package httpapi_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

func TestRatesArePerKeyAndPerAddress(t *testing.T) {
	s := start(t)
	handler := httpapi.NewWith(s.Verifier, slog.New(slog.DiscardHandler), httpapi.Options{Rates: httpapi.Rates{PerKey: 1, PerAddress: 1}})
	calls := 0
	get := func(path, key, remote string) *httptest.ResponseRecorder {
		calls++
		request, reply := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.RemoteAddr = remote
		request.Header.Set("X-Forwarded-For", fmt.Sprint("198.51.100.", calls))
		if key != "" {
			request.Header.Set("Authorization", "Bearer "+key)
		}
		handler.ServeHTTP(reply, request)
		return reply
	}
	for name, call := range map[string]func() *httptest.ResponseRecorder{
		"a key": func() *httptest.ResponseRecorder {
			return get("/v1/attempts", s.Agent.Key, fmt.Sprint("203.0.113.", calls%250, ":1"))
		},
		"no key": func() *httptest.ResponseRecorder {
			return get("/openapi.yaml", "", fmt.Sprintf("[2001:db8::%x]:1", calls))
		},
		"bad keys": func() *httptest.ResponseRecorder {
			return get("/v1/attempts", fmt.Sprint("guess", calls), "192.0.2.1:1")
		},
	} {
		reply := call()
		equal(t, name+" is limited at first", reply.Code == http.StatusTooManyRequests, false)
		for try := 0; try < 100 && reply.Code != http.StatusTooManyRequests; try++ {
			reply = call()
		}
		contains(t, name, reply.Body.String(), `"rate_limited"`)
		equal(t, name+": Retry-After", reply.Header().Get("Retry-After"), "1")
	}
	equal(t, "another key at a limited address", get("/v1/attempts", s.Auditor.Key, "192.0.2.1:1").Code, http.StatusOK)
	equal(t, "life at a limited address", get("/livez", "", "192.0.2.1:1").Code, http.StatusOK)
	equal(t, "health at a limited address", get("/healthz", "", "192.0.2.1:1").Code, http.StatusOK)
}

// stall has n bodies of the largest size admitted, and sends none of them.
func stall(t *testing.T, s *st.Service, n int, path, key string) (hangUp func()) {
	var conns []net.Conn
	hangUp = func() {
		for _, c := range conns {
			_ = c.Close()
		}
	}
	t.Cleanup(hangUp)
	for range n {
		c, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		conns = append(conns, c)
		_, _ = fmt.Fprintf(c, "POST %s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", path, key, 1<<20)
		line, _ := bufio.NewReader(c).ReadString('\n')
		contains(t, "a stalled request's answer", line, "100 Continue")
	}
	return hangUp
}

func TestStalledLargeBodiesStarveOnlyTheirOwnKind(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	present := func() *st.Reply {
		large := s.Order(open, 1_00)
		large.PaymentMandate += strings.Repeat(" ", 100<<10)
		return s.Agent.Post("/v1/presentations", large)
	}
	stall(t, s, 8, "/v1/receipts", "")
	present().Is(http.StatusCreated)

	hangUp := stall(t, s, 32, "/v1/presentations", s.Agent.Key)
	refused := present()
	equal(t, "receipt", refused.Problem(http.StatusServiceUnavailable, "overloaded").Receipt, "")
	equal(t, "Retry-After", refused.Header.Get("Retry-After"), "1")
	equal(t, "attempts", len(attemptIDs(s.Auditor.Get("/v1/attempts"))), 1)
	s.Anonymous.Post("/v1/receipts", s.Paid(s.Hold(open, 1_00), "pay-1")).Is(http.StatusOK)
	s.Anonymous.Get("/healthz").Is(http.StatusOK)

	hangUp()
	s.Eventually("room for a large body", func() bool { return present().Status == http.StatusCreated })
}

func TestABodyOfUndeclaredLength(t *testing.T) {
	s := start(t)
	handler := httpapi.New(s.Verifier, slog.New(slog.DiscardHandler))
	const body = `{"paused": false}`
	for size, want := range map[int]int{100: 200, 16 << 10: 200, 16<<10 + 1: 200, 1 << 20: 200, 1<<20 + 1: 413} {
		text := io.MultiReader(strings.NewReader(strings.Repeat(" ", size-len(body))), strings.NewReader(body))
		request, reply := httptest.NewRequest(http.MethodPut, "/v1/pause", text), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+s.Admin.Key)
		handler.ServeHTTP(reply, request)
		equal(t, fmt.Sprint("the status for ", size), reply.Code, want)
	}
}
