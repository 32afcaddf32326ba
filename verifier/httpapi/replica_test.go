package httpapi_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func tryAgain(t *testing.T, reply *st.Reply, reason string) {
	t.Helper()
	if problem := reply.Problem(http.StatusServiceUnavailable, reason); problem.Receipt != "" || reply.Header.Get("Retry-After") == "" {
		t.Errorf("%v; want Retry-After and no receipt", reply)
	}
}

func TestSetUpReachesAnotherReplica(t *testing.T) {
	s := start(t)
	other, order := s.Replica(), s.Order(s.Allow(60_00), 1_00)
	order.DryRun = true
	gets := func(status int) func() bool {
		return func() bool { return other.Agent.Post("/v1/presentations", order).Status == status }
	}
	other.Agent.Post("/v1/presentations", order).Is(http.StatusOK)

	s.Admin.Delete("/v1/parties/" + st.IssuerID).Is(http.StatusNoContent)
	s.Agent.Post("/v1/presentations", order).Problem(http.StatusUnprocessableEntity, "untrusted_issuer")
	s.Eventually("the other replica distrusts the issuer", gets(http.StatusUnprocessableEntity))

	s.Admin.Delete("/v1/keys/" + s.Agent.KeyID).Is(http.StatusNoContent)
	s.Eventually("the other replica forgets the key", gets(http.StatusUnauthorized))
}

func TestReplicasShareOneBudget(t *testing.T) {
	s := start(t)
	replicas, open := []*st.Service{s, s.Replica()}, s.Allow(10_00)
	var wg sync.WaitGroup
	for range 8 {
		order := s.Order(open, 3_00)
		for _, replica := range replicas {
			wg.Go(func() { replica.Agent.Post("/v1/presentations", order) })
		}
	}
	wg.Wait()
	equal(t, "held", len(attemptIDs(s.Auditor.Get("/v1/attempts?state=pending"))), 3)
	equal(t, "refused", len(attemptIDs(s.Auditor.Get("/v1/attempts?state=refused"))), 5)
}

func TestAnOutageIsA503AndLeavesNoTrace(t *testing.T) {
	s := start(t)
	open := s.Allow(60_00)
	held, order := s.Hold(open, 1_00), s.Order(open, 2_00)

	s.Database.Cut()
	for _, reply := range []*st.Reply{
		s.Agent.Post("/v1/presentations", order),
		s.Agent.Post("/v1/presentations", api.Presentation{PaymentMandate: order.PaymentMandate + "junk"}),
		s.Processor.Post("/v1/redemptions", st.RedemptionOf(held)),
		s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")),
		s.Anonymous.Get("/healthz"), s.Anonymous.Get("/.well-known/jwks.json"),
		s.Admin.Get(attemptPath(held)), s.Admin.Get("/v1/keys"), s.Admin.Put("/v1/accounts/new", s.Settings()),
	} {
		tryAgain(t, reply, "unavailable")
	}
	s.Anonymous.Get("/livez").Is(http.StatusOK)

	s.Database.Mend()
	s.Eventually("the service is healthy", func() bool { return s.Anonymous.Get("/healthz").Status == http.StatusOK })
	s.Agent.Post("/v1/presentations", order).Is(http.StatusCreated)
	equal(t, "state", stateOf(s, held), "pending")
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	s := start(t)
	address := strings.TrimPrefix(s.URL, "http://")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	send := func(text string, wantStatus int) {
		t.Helper()
		fmt.Fprint(conn, text)
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		equal(t, "status", reply.StatusCode, wantStatus)
	}
	body, err := json.Marshal(s.Order(s.Allow(60_00), 1_00))
	if err != nil {
		t.Fatal(err)
	}

	// 100 Continue says that the handler is reading.
	send(fmt.Sprintf("POST /v1/presentations HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		address, s.Agent.Key, len(body)), http.StatusContinue)
	stopped := make(chan struct{})
	go func() { s.Stop(); close(stopped) }()
	s.Eventually("the shutdown begins", func() bool { return strings.Contains(s.Log.String(), "shutting down") })
	select {
	case <-stopped:
		t.Fatal("the server stopped with a request under way")
	default:
	}
	send(string(body), http.StatusCreated)
	<-stopped
}
