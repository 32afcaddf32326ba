package httpapi_test

import (
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// BenchmarkPresentations has 64 clients present new closed mandates, each of which is accepted and durable.
// The clients and PostgreSQL share the service's processors.
func BenchmarkPresentations(b *testing.B) {
	b.Run("many accounts", func(b *testing.B) { benchmarkPresentations(b, 256) })
	b.Run("one mandate", func(b *testing.B) { benchmarkPresentations(b, 1) })
}

func benchmarkPresentations(b *testing.B, accounts int) {
	const clients = 64
	s := st.StartWith(b, st.Options{Unchecked: true, Config: verifier.Config{Log: slog.New(slog.NewJSONHandler(io.Discard, nil))}})
	gateway := s.NewClient(api.KeySettings{Role: api.Agent, Client: "gateway", Account: api.AnyAccount})
	bodies, took := mintLoad(b, s, accounts), make([]time.Duration, b.N)

	var next atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for range clients {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < b.N; i = int(next.Add(1)) - 1 {
				sent := time.Now()
				if reply := gateway.Post("/v1/presentations", bodies[i]); reply.Status != http.StatusCreated {
					b.Error(reply)
					return
				}
				took[i] = time.Since(sent)
			}
		})
	}
	wg.Wait()
	b.StopTimer()

	slices.Sort(took)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "presentations/s")
	b.ReportMetric(took[b.N/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[b.N*99/100].Seconds()*1000, "p99-ms")
}

// mintLoad spreads b.N request bodies over the accounts, each of which has one open mandate.
func mintLoad(b *testing.B, s *st.Service, accounts int) []string {
	opens := make([]string, min(accounts, b.N))
	for i := range opens {
		s.Enrol(strconv.Itoa(i))
		opens[i] = s.Allow(int64(b.N) * 1_00)
	}
	bodies := make([]string, b.N)
	for i := range bodies {
		order := s.Order(opens[i%accounts], 1_00)
		order.Account = strconv.Itoa(i % accounts)
		body, err := json.Marshal(order)
		if err != nil {
			b.Fatal(err)
		}
		bodies[i] = string(body)
	}
	return bodies
}
