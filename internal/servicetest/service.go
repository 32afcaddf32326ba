// Package servicetest runs a real mandated for a test: a service on its own database,
// behind an HTTP server, with a clock that only the test moves and a cast that is enrolled.
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
//
//	func TestRedeem(t *testing.T) {
//		s := servicetest.Start(t)
//		held := s.Hold(s.Allow(60_00), 38_20)
//		s.Processor.Post("/v1/redemptions", servicetest.RedemptionOf(held)).Is(http.StatusOK)
//	}
//
// The test fails if a reply, or a request that the service took, differs from the served OpenAPI file.
package servicetest

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

// A Service is one running replica, with a client for each role.
type Service struct {
	Cast     *fixtures.Cast
	Clock    *Clock
	URL      string
	Verifier *verifier.Service
	Database *Database
	Log      *Log

	// Agent is confined to [Account], and Anonymous has no key.
	Admin, Agent, Processor, Auditor, Anonymous *Client

	t        testing.TB
	options  Options
	http     *http.Client
	contract *contract
	stop     func()
}

// Options changes what [StartWith] starts.
type Options struct {
	// Config gets its keys and its clock from this package. With a Log of its own, Service.Log stays empty.
	Config verifier.Config
	// Unchecked leaves out the OpenAPI check, which costs more than a request.
	Unchecked bool
}

// Start runs a service with the default settings until the test ends.
func Start(t testing.TB) *Service {
	t.Helper()
	return StartWith(t, Options{})
}

// StartWith is [Start] with options.
func StartWith(t testing.TB, options Options) *Service {
	t.Helper()
	options.Config.AdminKey = verifier.NewAPIKey()
	clock := new(Clock)
	s := start(t, pgtest.URL(t), clock, fixtures.NewCast(clock.Now), options)
	for id, party := range s.Cast.Parties() {
		s.Admin.Put(Path("/v1/parties", id), party).Is(http.StatusOK)
	}
	s.Enrol(Account)
	s.Agent = s.NewClient(api.KeySettings{Role: api.Agent, Client: AgentID, Account: Account})
	s.Processor = s.NewClient(api.KeySettings{Role: api.Processor, Client: ProcessorID})
	s.Auditor = s.NewClient(api.KeySettings{Role: api.Auditor, Client: "auditor"})
	return s
}

// Replica starts another replica with a signing key of its own. It shares the database, the clock, the cast and the API keys.
func (s *Service) Replica() *Service {
	s.t.Helper()
	r := start(s.t, s.Database.URL, s.Clock, s.Cast, s.options)
	r.Agent, r.Processor, r.Auditor = r.WithKey(s.Agent.Key), r.WithKey(s.Processor.Key), r.WithKey(s.Auditor.Key)
	return r
}

func start(t testing.TB, databaseURL string, clock *Clock, cast *fixtures.Cast, options Options) *Service {
	t.Helper()
	s := &Service{Cast: cast, Clock: clock, Database: connect(t, databaseURL), Log: new(Log), t: t, options: options}
	config := options.Config
	config.Now, config.SigningKey = clock.Now, fixtures.NewKey(sdjwt.ES256)
	if config.Log == nil {
		config.Log = slog.New(slog.NewJSONHandler(s.Log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	s.Verifier = must(verifier.Start(t.Context(), s.Database.Pool, config))(t)
	t.Cleanup(s.Verifier.Close)
	s.serve(config.Log)
	s.Admin, s.Anonymous = s.WithKey(config.AdminKey), s.WithKey("")
	if !options.Unchecked {
		s.contract = must(contractOf(s.Anonymous.Get("/openapi.yaml").Is(http.StatusOK).Body))(t)
	}
	return s
}

func (s *Service) serve(log *slog.Logger) {
	const maxClients = 256
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(s.t)
	s.URL = "http://" + listener.Addr().String()
	s.http = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxClients}}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- httpapi.Serve(ctx, listener, httpapi.New(s.Verifier, log), log) }()
	s.stop = sync.OnceFunc(func() {
		s.http.CloseIdleConnections() // the server would wait for one that was never used
		cancel()
		if err := <-served; err != nil {
			s.t.Errorf("serve: %v", err)
		}
	})
	s.t.Cleanup(s.stop)
}

// Stop shuts the HTTP server down as a signal would, and waits for it.
func (s *Service) Stop() { s.stop() }

// Advance moves the clock, and applies the deadlines that have passed.
func (s *Service) Advance(d time.Duration) {
	s.t.Helper()
	s.Clock.Advance(d)
	if err := s.Verifier.ApplyDeadlines(s.t.Context()); err != nil {
		s.t.Fatalf("apply deadlines: %v", err)
	}
}

// Eventually waits for what another replica or goroutine is about to do.
func (s *Service) Eventually(what string, happened func() bool) {
	s.t.Helper()
	for giveUp := time.Now().Add(30 * time.Second); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(giveUp) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// must ends the test on an error: must(f())(t).
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		if err != nil {
			t.Helper()
			t.Fatalf("servicetest: %v", err)
		}
		return value
	}
}
