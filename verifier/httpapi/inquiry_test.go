package httpapi_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A statusDesk is a processor's status_url. It answers 404 until it has an answer.
type statusDesk struct {
	answer atomic.Pointer[func(reference string) string]
	asked  atomic.Int64
}

func openDesk(t *testing.T, s *st.Service, id string, processor fixtures.Processor, redeems bool) *statusDesk {
	desk := &statusDesk{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer desk.asked.Add(1)
		if q := r.URL.Query(); r.Method != http.MethodGet || q.Get("secret") != "s" || q.Get("transaction_id") == "" {
			t.Errorf("the inquiry was %s %s", r.Method, r.URL)
		}
		if answer := desk.answer.Load(); answer != nil {
			_ = json.MarshalWrite(w, api.Receipt{PaymentReceipt: (*answer)(r.URL.Query().Get("reference"))})
			return
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	party := processor.Party()
	party.StatusURL, party.Redeems = server.URL+"?secret=s", redeems
	s.Admin.Put("/v1/parties/"+id, api.Party{Party: party}).Is(http.StatusOK)
	return desk
}

func (d *statusDesk) answers(answer func(reference string) string) { d.answer.Store(&answer) }

// askedAgain waits for two more inquiries: by the second, the first has long been acted on.
func (d *statusDesk) askedAgain(s *st.Service) {
	for range 2 {
		before := d.asked.Load()
		s.Advance(time.Hour)
		s.Eventually("the processor is asked", func() bool { return d.asked.Load() > before })
	}
}

func standsAt(s *st.Service, held api.Decision) string {
	return st.Read[api.Attempt](s.Auditor.Get("/v1/attempts/" + held.Attempt.ID)).State
}

func TestUnknownIsResolvedByReading(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	desk := openDesk(t, s, st.ProcessorID, s.Cast.Processor, true)
	held, other := s.Hold(s.Allow(60_00), 19_90), s.Hold(s.Allow(60_00), 1_00)
	s.Redeem(held)
	forger := s.Cast.Processor
	forger.Key = fixtures.NewKey(sdjwt.ES256)
	desk.askedAgain(s)
	for _, useless := range []func(string) string{forger.Declined, func(string) string { return s.Cast.Processor.Paid(other.Attempt.Reference) }} {
		desk.answers(useless)
		desk.askedAgain(s)
	}
	if got := standsAt(s, held) + " " + standsAt(s, other); got != "unknown expired" {
		t.Fatalf("useless answers left the attempts %s", got)
	}
	desk.answers(s.Cast.Processor.Declined)
	s.Advance(time.Hour)
	s.Eventually("the attempt has failed", func() bool { return standsAt(s, held) == "failed" })
}

func TestOneProcessorsErrorDoesNotFreeWhatAnotherMayHaveCharged(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	second := s.Cast.Processor
	second.Key = fixtures.NewKey(sdjwt.ES256)
	openDesk(t, s, st.ProcessorID, s.Cast.Processor, false).answers(s.Cast.Processor.Declined)
	silent := openDesk(t, s, "second", second, false)
	held := s.Hold(s.Allow(60_00), 19_90)
	silent.askedAgain(s)
	if got := standsAt(s, held); got != "unknown" {
		t.Fatalf("the attempt is %s", got)
	}
	silent.answers(second.Paid)
	s.Advance(time.Hour)
	s.Eventually("the attempt has succeeded", func() bool { return standsAt(s, held) == "succeeded" })
}

func TestAHungProcessorDelaysOnlyItsOwnInquiries(t *testing.T) {
	s := start(t)
	const attempts, atOnce = 12, 8
	var hanging atomic.Int64
	release := make(chan struct{})
	hung := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		hanging.Add(1)
		<-release
		w.WriteHeader(http.StatusNoContent)
	}))
	t.Cleanup(hung.Close)
	answer := sync.OnceFunc(func() { close(release) })
	t.Cleanup(answer)
	party := s.Cast.Processor.Party()
	party.StatusURL = hung.URL
	s.Admin.Put("/v1/parties/"+st.ProcessorID, party).Is(http.StatusOK)
	for n := range int64(attempts) {
		s.Redeem(s.Hold(s.Allow(60_00), 2_00+n))
	}
	for range 3 {
		s.Advance(time.Hour)
	}
	s.Eventually("the processor hangs", func() bool { return hanging.Load() >= atOnce })

	second := s.Cast.Processor
	second.Key = fixtures.NewKey(sdjwt.ES256)
	openDesk(t, s, "second", second, false).answers(second.Paid)
	held := s.Hold(s.Allow(1_00), 1_00)
	s.Advance(time.Hour)
	s.Eventually("the other processor's receipt is applied", func() bool { return standsAt(s, held) == "succeeded" })
	equal(t, "inquiries that hang", hanging.Load(), atOnce)

	answer()
	s.Eventually("each attempt is asked about", func() bool { return hanging.Load() >= attempts })
	s.Verifier.Close()
	if asked := hanging.Load(); asked > attempts+1 {
		t.Errorf("%d attempts caused %d inquiries", attempts, asked)
	}
}
