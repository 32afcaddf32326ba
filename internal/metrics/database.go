package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"

	"github.com/mandated-ap2/mandated/verifier"
)

// readTimeout is within Prometheus's usual 10 s, so that a stalled database does not hide the other metrics.
const readTimeout = 5 * time.Second

var (
	databaseUp     = describe("mandated_database_up", "1 if this scrape read the database. At 0, the gauges from it are absent.")
	paused         = describe("mandated_paused", "1 while payments are paused.")
	oldestHold     = describe("mandated_oldest_hold_age_seconds", "Time since the oldest attempt in a state was presented, or 0 with none.", "state")
	unknown        = describe("mandated_unknown_attempts", "Attempts whose outcome is unknown.")
	openExceptions = describe("mandated_open_exceptions", "Exceptions that nobody has closed, up to 10,000.")
	logLag         = describe("mandated_audit_log_lag_seconds", "Age of the oldest event that is not yet in the audit log.")
)

// A database collects the service's vitals. Scrapes that overlap share one reading.
type database struct {
	service *verifier.Service
	log     *slog.Logger
	reads   singleflight.Group
}

func (*database) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, paused, oldestHold, unknown, openExceptions, logLag} {
		out <- desc
	}
}

func (d *database) Collect(out chan<- prometheus.Metric) {
	v, err := d.read()
	out <- flag(databaseUp, err == nil)
	if err != nil {
		d.log.Warn("read the database for metrics", "error", err)
		return
	}
	out <- flag(paused, v.Paused)
	out <- gauge(unknown, float64(v.Unknown))
	out <- gauge(openExceptions, float64(v.OpenExceptions))
	out <- gauge(logLag, v.LogLag.Seconds())
	for state, age := range v.OldestHold {
		out <- gauge(oldestHold, age.Seconds(), string(state))
	}
}

func (d *database) read() (verifier.Vitals, error) {
	vitals, err, _ := d.reads.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		return d.service.Vitals(ctx)
	})
	return vitals.(verifier.Vitals), err
}

func flag(desc *prometheus.Desc, set bool) prometheus.Metric {
	if set {
		return gauge(desc, 1)
	}
	return gauge(desc, 0)
}
