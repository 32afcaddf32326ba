package webhook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func start(t *testing.T) *st.Service {
	t.Parallel()
	return st.Start(t)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// hang is the status of a receiver that never answers.
const hang = -1

// A receiver is an enrolled endpoint that keeps all that it is sent.
type receiver struct {
	api.Webhook
	s      *st.Service
	path   string
	status atomic.Int64

	mu    sync.Mutex
	calls []call
}

type call struct {
	header http.Header
	body   []byte
}

func (c call) notice(t testing.TB) (n budget.Notice) {
	must(t, json.Unmarshal(c.body, &n))
	return n
}

func receive(t testing.TB, s *st.Service, id string, status int64, types ...string) *receiver {
	r := &receiver{s: s, path: "/v1/webhooks/" + id}
	r.status.Store(status)
	server := httptest.NewServer(r)
	t.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	r.Webhook = st.Read[api.Webhook](s.Admin.Put(r.path, api.WebhookSettings{URL: server.URL + "/in?key=in-the-url", Types: types}))
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status := r.status.Load()
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	r.calls = append(r.calls, call{request.Header, body})
	r.mu.Unlock()
	if status == hang {
		<-request.Context().Done()
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(int(status))
}

func (r *receiver) got() []call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func (r *receiver) await(calls int) []call {
	r.s.Eventually("the receiver is called", func() bool { return len(r.got()) >= calls })
	return r.got()
}

func (r *receiver) failures(query string) api.WebhookFailures {
	return st.Read[api.WebhookFailures](r.s.Admin.Get(r.path + "/failures" + query))
}

func rows(t testing.TB, s *st.Service, table string) (count int) {
	must(t, s.Database.Pool.QueryRow(t.Context(), `SELECT count(*) FROM `+table).Scan(&count))
	return count
}

func awaitEmpty(t testing.TB, s *st.Service) {
	s.Eventually("the outbox is empty", func() bool { return rows(t, s, "outbox") == 0 })
}

// fill gives an endpoint a backlog faster than payments could.
func (r *receiver) fill(t testing.TB, messages int) {
	_, err := r.s.Database.Pool.Exec(t.Context(), `
		INSERT INTO outbox (account, seq, queue, id, type, at, payload, due_at)
		SELECT 'backlog', n, queue, 'msg_' || n, 'attempt.pending', $3, '"' || repeat('x', 400) || '"', $3
		FROM webhooks, generate_series(1, $2::integer) n WHERE id = $1`, r.ID, messages, r.s.Clock.Now())
	must(t, err)
}
