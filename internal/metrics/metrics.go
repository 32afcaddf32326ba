// Package metrics tells Prometheus how one replica is doing. No label holds a caller's text.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mandated-ap2/mandated/verifier"
)

// Path is where [Metrics.Handler] answers.
const Path = "/metrics"

const maxScrapes = 8

var latencyBuckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 20}

// Metrics are those of one replica.
type Metrics struct {
	registry  *prometheus.Registry
	decisions *prometheus.CounterVec
	requests  *prometheus.HistogramVec
}

// New returns metrics that have counted nothing.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.decisions = promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{
		Name: "mandated_decisions_total", Help: "Presentations answered, without dry runs.",
	}, []string{"outcome", "reason"})
	m.requests = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "mandated_request_duration_seconds", Help: "Time from a request's headers to the end of its reply.", Buckets: latencyBuckets,
	}, []string{"method", "route", "status"})
	for _, answer := range []verifier.Answer{verifier.Accepted, verifier.InReview, verifier.Resent} {
		m.decisions.WithLabelValues(string(answer), "") // a rate needs the zero before the first one
	}
	return m
}

// CountDecision is a [verifier.Config.Answered].
func (m *Metrics) CountDecision(answer verifier.Answer, reason string) {
	m.decisions.WithLabelValues(string(answer), reason).Inc()
}

// TimeRequest takes a route's pattern, never a path.
func (m *Metrics) TimeRequest(method, route string, status int, took time.Duration) {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete:
	default: // a caller can invent methods
		method = "other"
	}
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
}

// WatchService adds what is read from a service, and from its database, at each scrape.
func (m *Metrics) WatchService(service *verifier.Service, log *slog.Logger) {
	m.registry.MustRegister(writer{service}, &database{service: service, log: log})
}

// WatchCertificate adds the end of the TLS certificate in use.
func (m *Metrics) WatchCertificate(expiry func() time.Time) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "mandated_tls_certificate_expiry_timestamp_seconds", Help: "When the TLS certificate in use expires.",
	}, func() float64 { return float64(expiry().Unix()) })
}

// Handler serves [Path], and nothing else.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+Path, promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	return mux
}
