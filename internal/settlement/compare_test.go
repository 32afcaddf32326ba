package settlement

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A desk reconciles the day on which its service's clock starts.
type desk struct {
	*st.Service
	t   *testing.T
	job Job
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{Service: st.Start(t), t: t}
	day := d.Clock.Now().Truncate(24 * time.Hour)
	service, err := client.New(client.Config{URL: d.URL, Key: d.Processor.Key})
	if err != nil {
		t.Fatal(err)
	}
	d.job = Job{Service: service, From: day, To: day.AddDate(0, 0, 1), Source: "day.csv", Progress: func(Summary) {}}
	return d
}

func (d *desk) as(c *st.Client, processor string) {
	d.job.Service, d.job.Processor = d.job.Service.WithKey(c.Key), processor
}

// submitted makes an attempt of EUR 10.00 that the processor has redeemed.
func (d *desk) submitted() api.Decision {
	held := d.Hold(d.Allow(10_00), 10_00)
	d.Redeem(held)
	return held
}

func (d *desk) paid(paymentID string) *api.Attempt {
	held := d.submitted()
	d.Anonymous.Post("/v1/receipts", d.Paid(held, paymentID)).Is(http.StatusOK)
	return held.Attempt
}

// run returns each finding's line and kind.
func (d *desk) run(rows string, apply bool) (string, error) {
	file, err := NewReader(strings.NewReader(head+rows), major)
	if err != nil {
		return "", err
	}
	c, err := Compare(d.t.Context(), file, d.job)
	if err != nil {
		return "", err
	}
	defer c.Close()
	var found []string
	_, err = c.Report(d.t.Context(), apply, func(f Finding) error {
		found = append(found, fmt.Sprint(f.File.Line, " ", f.Kind))
		return nil
	})
	return strings.Join(found, ", "), err
}

func (d *desk) finds(rows string, apply bool, want string) {
	d.t.Helper()
	if got, err := d.run(rows, apply); err != nil || got != want {
		d.t.Errorf("%s\ngot %q, %v; want %q", rows, got, err, want)
	}
}

func (d *desk) fails(rows, want string) {
	d.t.Helper()
	if _, err := d.run(rows, true); err == nil || !strings.Contains(err.Error(), want) {
		d.t.Errorf("got %v; want %s", err, want)
	}
}

func (d *desk) stateIs(id, want string) {
	d.t.Helper()
	if got := st.Read[api.Attempt](d.Admin.Get("/v1/attempts/" + id)).State; got != want {
		d.t.Errorf("the attempt is %s; want %s", got, want)
	}
}

func TestEveryNameMatchesInAndOutOfThePeriod(t *testing.T) {
	d := newDesk(t)
	a := d.paid("p1")
	for range 2 {
		for _, name := range []string{a.ID, "mandated-" + a.ID, a.References.SDHash, a.References.JWT, a.References.Presentation} {
			d.finds(name+",,10,EUR,paid", false, "")
		}
		d.finds(",p1,10,EUR,paid", false, "")
		d.finds("order-7,p1,10,EUR,paid", false, "")
		d.job.From, d.job.To = d.job.To, d.job.To.AddDate(0, 0, 1)
	}
	d.finds("", false, "")
}

func TestDifferences(t *testing.T) {
	d := newDesk(t)
	id := d.paid("p1").ID
	d.Anonymous.Post("/v1/receipts", d.Declined(d.submitted())).Is(http.StatusOK) // which needs no row
	for rows, want := range map[string]string{
		"":                                      "0 missing_in_file",
		",p2,10,EUR,paid":                       "2 missing_in_ledger, 0 missing_in_file",
		",p1,10.01,EUR,paid":                    "2 amount_differs",
		",p1,10,USD,failed":                     "2 currency_differs, 2 status_differs",
		",p1,10,EUR,pending":                    "2 status_differs",
		",p1,10,EUR,pending\n,p1,10,EUR,paid":   "",
		",p1,10,EUR,paid\n,p1,-4,EUR,paid":      "",
		",p1,10,EUR,paid\n,p1,11,EUR,refund":    "3 amount_differs",
		",p1,4,EUR,refund":                      "0 missing_in_file",
		"ID,p2,10,EUR,paid":                     "2 payment_id_differs",
		",p1,10,EUR,paid\nID,p2,10,EUR,settled": "3 listed_twice",
	} {
		d.finds(strings.ReplaceAll(rows, "ID", id), true, want)
	}
	d.paid("p1")
	d.finds(",p1,10,EUR,paid", true, "2 ambiguous")
}

func TestApplyNeedsProof(t *testing.T) {
	d := newDesk(t)
	d.paid("old")
	d.Advance(24 * time.Hour)
	d.job.From, d.job.To = d.job.To, d.job.To.AddDate(0, 0, 1)
	id := d.submitted().Attempt.ID
	for rows, want := range map[string]string{
		"":                    "0 missing_in_file",
		"ID,p,10,EUR,pending": "",
		"ID,p,9,EUR,paid":     "2 amount_differs, 2 status_differs",
		"ID,p,10,USD,failed":  "2 currency_differs, 2 status_differs",
		"ID,,10,EUR,paid":     "2 status_differs",
		"ID,old,10,EUR,paid":  "2 status_differs",

		"ID,p,10,EUR,paid\nID,q,10,EUR,failed":    "2 status_differs, 3 status_differs",
		"ID,p,10,EUR,paid\nID,q,10,EUR,paid":      "2 status_differs, 3 listed_twice",
		"ID,p,10,EUR,paid\nID,p,9,EUR,pending":    "2 status_differs, 3 amount_differs",
		"ID,p,10,EUR,failed\nID,q,10,EUR,pending": "2 status_differs",
		"ID,p,10,EUR,failed\nID,p,10,EUR,refund":  "2 status_differs, 3 status_differs",
		"ID,p,10,EUR,failed\n,p,10,EUR,paid":      "2 status_differs, 3 missing_in_ledger",
	} {
		d.finds(strings.ReplaceAll(rows, "ID", id), true, want)
	}
	d.fails(id+",p,10,EUR,paid\n"+strings.Repeat(",old,1,EUR,refund\n", rowsAtOnce)+",x,ten,EUR,paid", "is not a number")
	d.stateIs(id, "submitted")
}

func TestApplyResolvesOnce(t *testing.T) {
	d := newDesk(t)
	lost, declined := d.submitted().Attempt.ID, d.submitted().Attempt.ID
	d.Advance(time.Hour)
	rows := lost + ",p1,10,EUR,paid\n" + declined + ",,10,EUR,declined"
	d.finds(rows, false, "2 resolvable, 3 resolvable")
	d.stateIs(lost, "unknown")
	d.finds(rows, true, "2 resolved, 3 resolved")
	d.finds(rows, true, "")
	d.stateIs(lost, "succeeded")
	d.stateIs(declined, "failed")
}

func TestAReceiptThatComesFirstWins(t *testing.T) {
	d := newDesk(t)
	held := d.submitted()
	d.job.Progress = func(Summary) { d.Anonymous.Post("/v1/receipts", d.Paid(held, "p1")).Is(http.StatusOK) }
	d.finds(held.Attempt.ID+",,10,EUR,failed", true, "2 status_differs")
	d.stateIs(held.Attempt.ID, "succeeded")
}

func TestOnlyTheNamedProcessorsAttempts(t *testing.T) {
	d := newDesk(t)
	rival := st.Read[api.Party](d.Admin.Get("/v1/parties/" + st.ProcessorID))
	rival.ID, rival.Payees = "", []string{"another-shop"}
	d.Admin.Put("/v1/parties/rival", rival).Is(http.StatusOK)
	id, unredeemed := d.submitted().Attempt.ID, d.Hold(d.Allow(10_00), 10_00).Attempt.ID
	rows := id + ",p1,10,EUR,paid\n" + unredeemed + ",p2,10,EUR,paid"

	d.finds(rows, false, "2 resolvable, 3 missing_in_ledger")
	d.as(d.Auditor, st.ProcessorID)
	d.finds(rows, false, "2 resolvable, 3 status_differs")
	d.fails(rows, "forbidden")
	d.as(d.Admin, "rival")
	d.finds(rows, true, "2 missing_in_ledger, 3 missing_in_ledger")
	d.as(d.Admin, "misspelt")
	d.fails(rows, "not_found")
	d.as(d.Admin, "")
	d.fails(rows, "processor is required")
	d.as(d.NewClient(api.KeySettings{Role: api.Processor, Client: "rival"}), st.ProcessorID)
	d.fails(rows, "forbidden")
	d.stateIs(id, "submitted")
}

func TestPagesOfAttemptsMadeAtOneInstant(t *testing.T) {
	d := newDesk(t)
	for range 3 {
		d.submitted()
	}
	seen := map[string]bool{}
	query := api.ChargeQuery{From: d.Clock.Now(), To: d.job.To, Page: api.Page{Limit: new(1)}}
	for n := range 3 {
		page, err := d.job.Service.Charges(t.Context(), query)
		if err != nil || len(page.Charges) != 1 || seen[page.Charges[0].AttemptID] || (page.Next == nil) != (n == 2) {
			t.Fatalf("page %d is %+v, %v", n, page, err)
		}
		if seen[page.Charges[0].AttemptID] = true; page.Next != nil {
			query.Cursor = *page.Next
		}
	}
}

func TestAFailureIsProofOnlyFromTheOneProcessorThatCouldHaveCharged(t *testing.T) {
	d := newDesk(t)
	party := d.Cast.Processor.Party()
	enrol := func(id string, redeems bool) {
		party.Redeems = redeems
		d.Admin.Put("/v1/parties/"+id, party).Is(http.StatusOK)
	}
	enrol(st.ProcessorID, false)
	enrol("rival", false)
	redeemed := d.submitted().Attempt.ID
	declined, paid := d.Hold(d.Allow(10_00), 10_00).Attempt.ID, d.Hold(d.Allow(10_00), 10_00).Attempt.ID
	d.Advance(time.Hour)
	d.as(d.Admin, st.ProcessorID)
	rows := declined + ",,10,EUR,failed\n" + paid + ",p1,10,EUR,paid\n" + redeemed + ",,10,EUR,failed"
	d.finds(rows, true, "2 status_differs, 3 resolved, 4 resolved")
	enrol(st.ProcessorID, true)
	d.finds(rows, true, "2 status_differs")
	d.stateIs(declined, "unknown")

	enrol(st.ProcessorID, false)
	enrol("rival", true)
	d.finds(rows, true, "2 resolved")
}
