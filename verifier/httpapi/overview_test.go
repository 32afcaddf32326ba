package httpapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

var (
	wideAuditor  = verifier.Caller{Role: api.Auditor}
	otherAuditor = verifier.Caller{Role: api.Auditor, Account: "other"}
)

func settleOrder(s *servicetest.Service, open string, cents int64, paymentID string) api.Decision {
	held := s.Hold(open, cents)
	s.Redeem(held)
	s.Processor.Post("/v1/receipts", s.Paid(held, paymentID)).Is(http.StatusOK)
	return held
}

func overviewInBrief(c *servicetest.Client) string {
	o := servicetest.Read[api.Overview](c.Get("/v1/overview"))
	brief := fmt.Sprintf("refusals %v, %d holds, %d unknown", o.Refusals, len(o.OldestHolds), o.Unknown)
	for _, v := range o.Volumes {
		brief += fmt.Sprintf("; %v in %d, %v today, %v held in %d", v.Settled, v.SettledCount, v.Days[29].Settled, v.Held, v.HeldCount)
	}
	return brief
}

func TestOverview(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	want := func(c *servicetest.Client, brief string) {
		t.Helper()
		if got := overviewInBrief(c); got != brief {
			t.Errorf("got  %s\nwant %s", got, brief)
		}
	}
	open := s.Allow(60_00)
	settleOrder(s, open, 10_00, "pay-1")
	s.Redeem(s.Hold(open, 7_00))
	s.Hold(open, 1_00) // it expires
	s.Advance(24 * time.Hour)
	settleOrder(s, open, 20_00, "pay-2")
	s.Hold(open, 3_00)
	s.Agent.Post("/v1/presentations", s.Order(open, 50_00))

	const busy = "refusals [{budget_exceeded 1}], 2 holds, 1 unknown; EUR 30.00 in 2, EUR 20.00 today, EUR 10.00 held in 2"
	want(s.Auditor, busy)
	s.Eventually("the totals are folded", func() bool {
		var left int
		return s.Database.Pool.QueryRow(t.Context(), `SELECT count(*) FROM total_changes`).Scan(&left) == nil && left == 0
	})
	want(s.Auditor, busy)
	want(s.NewClient(api.KeySettings{Role: api.Auditor, Client: "own", Account: servicetest.Account}), busy)
	want(s.NewClient(api.KeySettings{Role: api.Auditor, Client: "other", Account: "other"}), "refusals [], 0 holds, 0 unknown")

	s.Advance(30 * 24 * time.Hour)
	want(s.Auditor, "refusals [], 1 holds, 1 unknown; EUR 0.00 in 0, EUR 0.00 today, EUR 7.00 held in 1")
}

func TestOverviewSumsStopAtTheLargestAmount(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	for range 2 {
		s.Hold(s.Allow(mandate.MaxMinor), mandate.MaxMinor)
	}
	if v := servicetest.Read[api.Overview](s.Auditor.Get("/v1/overview")).Volumes[0]; v.Held.Minor != mandate.MaxMinor || v.HeldCount != 2 {
		t.Errorf("%v is held in %d", v.Held, v.HeldCount)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	held := settleOrder(s, s.Allow(60_00), 10_00, "pay-1")
	s.Processor.Post("/v1/receipts", s.Paid(held, "pay-2")) // a double charge
	a, exception := held.Attempt, servicetest.Read[api.Exceptions](s.Auditor.Get("/v1/exceptions")).Exceptions[0]
	counts := func(caller verifier.Caller, text string) [4]int {
		found, err := s.Verifier.Search(t.Context(), caller, text)
		if err != nil {
			t.Errorf("%.50q: %v", text, err)
		}
		return [4]int{len(found.Attempts), len(found.Mandates), len(found.Accounts), len(found.Exceptions)}
	}
	for text, want := range map[string][4]int{
		a.ID: {1, 0, 0, 1}, a.Reference: {1, 0, 0, 1}, a.References.JWT: {1}, a.TransactionID: {1}, "pay-1": {1}, " " + a.TransactionID + "\n": {1},
		a.MandateIDs[0]: {0, 1}, servicetest.Account: {0, 0, 1}, exception.ID: {0, 0, 0, 1},
		"": {}, "%": {}, "pay-": {}, "o'clock": {}, "\x00": {}, "\xff": {}, strings.Repeat("a", 1<<20): {},
	} {
		if got := counts(wideAuditor, text); got != want {
			t.Errorf("%.50q found %v; want %v", text, got, want)
		}
		if got := counts(otherAuditor, text); got != [4]int{} {
			t.Errorf("%.50q found %v for another account", text, got)
		}
	}
}

func mandateDetail(t *testing.T, s *servicetest.Service, id string) api.MandateDetail {
	t.Helper()
	detail, err := s.Verifier.MandateDetail(t.Context(), wideAuditor, id)
	if err != nil {
		t.Fatal(err)
	}
	return detail
}

func TestMandateDetail(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t)
	root := s.Cast.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")), fixtures.Payees(fixtures.Grocer, fixtures.OtherGrocer))
	root = s.Cast.Agent.Disclose(root, s.Cast.Merchant.Bill(fixtures.EUR("1.00")))
	settleOrder(s, root, 10_00, "pay-1")
	child := s.Cast.Agent.Delegate(root, s.Cast.Agent, fixtures.Times(3, mandate.OnDemand))
	settleOrder(s, child, 5_00, "pay-2")
	ids := s.Hold(s.Cast.Agent.Delegate(child, s.Cast.Agent, fixtures.Between(fixtures.EUR("1.00"), fixtures.EUR("2.00"))), 2_00).Attempt.MandateIDs

	for i, want := range []string{
		"All payments add up to at most EUR 60.00. It pays only Grocer A (grocer-a). 1 entry was not disclosed. 0+1000/1 1000+0/1 1000+500/2 1500+0/2 1500+200/3",
		"It may be used whenever the agent asks, at most 3 times in all. 0+0/1 0+0/2",
		"Each payment is between EUR 1.00 and EUR 2.00. It pays once, as it has neither a budget nor a recurrence. 0+0/1",
	} {
		var parts []string
		detail := mandateDetail(t, s, ids[i])
		for _, clause := range detail.Clauses {
			parts = append(parts, clause.Text)
		}
		for _, p := range detail.Spending {
			parts = append(parts, fmt.Sprintf("%d+%d/%d", p.Settled, p.Reserved, p.Uses))
		}
		if got := strings.Join(parts, " "); got != want || !slices.Equal(detail.ParentIDs, ids[:i]) || detail.Sampled {
			t.Errorf("got  %s under %v\nwant %s", got, detail.ParentIDs, want)
		}
	}
	if _, err := s.Verifier.MandateDetail(t.Context(), otherAuditor, ids[0]); err == nil {
		t.Error("another account's key read the mandate")
	}
	s.Admin.Post("/v1/mandates/unused/revoke", api.Note{}).Is(http.StatusOK)
	if detail := mandateDetail(t, s, "unused"); !detail.Mandate.Revoked || len(detail.Clauses)+len(detail.Spending) > 0 {
		t.Errorf("a mandate that was never used has %+v", detail)
	}
}

func TestLongSpendingIsSampled(t *testing.T) {
	t.Parallel()
	s := servicetest.StartWith(t, servicetest.Options{Unchecked: true})
	open, held := s.Allow(60_00), int64(0)
	for _, holds := range []int64{130, 610} {
		var id string
		for ; held < holds; held++ {
			id = s.Hold(open, 1).Attempt.MandateIDs[0]
		}
		detail := mandateDetail(t, s, id)
		if points := detail.Spending; !detail.Sampled || len(points) != 120 || points[0].Reserved != 1 || points[119].Reserved != holds {
			t.Errorf("after %d holds: %v", holds, points)
		}
	}
}
