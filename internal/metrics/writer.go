package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/mandated-ap2/mandated/verifier"
)

var (
	batchSize  = describe("mandated_ledger_batch_size", "Operations in each committed batch.")
	retries    = describe("mandated_ledger_retries_total", "Ledger transactions that were run again.")
	queueDepth = describe("mandated_ledger_queue_depth", "Operations waiting for the ledger's writer.")
)

// A writer collects the counts that the ledger keeps anyway.
type writer struct{ service *verifier.Service }

func (w writer) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(w, out) }

func (w writer) Collect(out chan<- prometheus.Metric) {
	stats := w.service.LedgerStats()
	out <- prometheus.MustNewConstSummary(batchSize, uint64(stats.Batches), float64(stats.Operations), nil)
	out <- prometheus.MustNewConstMetric(retries, prometheus.CounterValue, float64(stats.Retries))
	out <- gauge(queueDepth, float64(stats.Queued))
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}
