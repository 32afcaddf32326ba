package agenttools_test

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
)

// BenchmarkToolCall reports as added-ms/op the time of a call, as its MCP client sees it, less the time
// of the HTTP requests that it makes. That of pay_quote includes a prompt and its answer.
func BenchmarkToolCall(b *testing.B) {
	w := newWorld(b)
	var inRequests atomic.Int64
	w.sendThrough(transport(func(r *http.Request) (*http.Response, error) {
		defer func(start time.Time) { inRequests.Add(int64(time.Since(start))) }(time.Now())
		return http.DefaultTransport.RoundTrip(r)
	}))
	c := w.chat(agrees)
	var carts int
	newCart := func() string {
		carts++
		w.hotel.PutCart(strconv.Itoa(carts), fixtures.EUR("0.01"))
		return strconv.Itoa(carts)
	}
	newQuote := func() string { return c.quote(newCart()).QuoteID }
	paid := c.pay(newQuote()).PaymentID

	measure := func(tool string, prepare func() string, call func(string) outcome, want string) {
		b.Run(tool, func(b *testing.B) {
			var whole, added time.Duration
			for b.Loop() {
				id := prepare()
				inRequests.Store(0)
				start := time.Now()
				got := call(id)
				took := time.Since(start)
				whole, added = whole+took, added+took-time.Duration(inRequests.Load())
				if got.Status != want {
					b.Fatalf("got %+v", got.Result)
				}
			}
			b.ReportMetric(float64(whole)/float64(b.N), "ns/op")
			b.ReportMetric(added.Seconds()*1000/float64(b.N), "added-ms/op")
		})
	}
	measure("quote_payment", newCart, c.quote, "quoted")
	measure("pay_quote", newQuote, c.pay, "succeeded")
	measure("payment_status", func() string { return paid }, c.status, "succeeded")
}
