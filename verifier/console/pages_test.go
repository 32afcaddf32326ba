package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestPagesSayWhatHappened(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	u, pages := signIn(t, s.Service, s.Auditor.Key), s.pages()
	for name, parts := range map[string][]string{
		"overview":    {"Taking payments", "€1,038.20", "€24.90 on hold", "Budget exceeded", "Unknown too long"},
		"mandate":     {"Mandate for €1,200.00", "€141.90", `class="settled" height="100%" width="86.52%"`, "V13.48", "Attempt succeeded"},
		"attempt":     {"Open Payment Mandate", "Closed Payment Mandate", "Passed", "pay_1", "€0.00 was settled or reserved before the decision, and €1,038.20 after"},
		"no attempts": {"No attempt fits these filters"},
	} {
		p := u.get(pages[name], http.StatusOK)
		contains(t, p.body, parts...)
		contains(t, p.header.Get("Content-Security-Policy"), "default-src 'none'")
		if strings.Contains(p.body, st.Credential) || strings.Contains(p.body, "…</a>") {
			t.Errorf("%s shows an auditor a credential or an action", name)
		}
	}
	evidence := u.get(pages["attempt"]+"/evidence", http.StatusOK)
	contains(t, evidence.header.Get("Content-Disposition"), "attachment")
	contains(t, evidence.body, s.paid.ID)

	s.Admin.Delete("/v1/accounts/" + st.Account).Is(http.StatusNoContent)
	contains(t, u.get(pages["account"], http.StatusOK).body, "Deleted", "€1,038.20")
}

func TestARefusalsFailedCheckComesFirst(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	s.Agent.Post("/v1/presentations", s.Order(s.Allow(1_00), 2_00)).Is(http.StatusUnprocessableEntity)
	refused := st.Read[api.Attempts](s.Auditor.Get("/v1/attempts")).Attempts[0]
	_, checks, _ := strings.Cut(signIn(t, s, s.Auditor.Key).get("/attempts/"+refused.ID, http.StatusOK).body, `id="checks"`)
	beforeAPass, _, _ := strings.Cut(checks, ">Passed<")
	contains(t, beforeAPass, " failed and ", ">Budget exceeded<")
}

func TestADelegatedMandateIsBlockedWithItsParent(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	open, helper, runner := s.Allow(100_00), fixtures.NewAgent(s.Clock.Now), fixtures.NewAgent(s.Clock.Now)
	share := s.Cast.Agent.Delegate(open, helper, fixtures.Budget(fixtures.EUR("40.00")))
	errand := helper.Delegate(share, runner, fixtures.Budget(fixtures.EUR("10.00")))
	pay := func(agent fixtures.Agent, open, amount string) *api.Attempt {
		order := api.Presentation{PaymentMandate: agent.Close(open, s.Cast.Merchant.Bill(fixtures.EUR(amount)))}
		return st.Read[api.Decision](s.Agent.Post("/v1/presentations", order)).Attempt
	}
	s.Hold(open, 1_11)
	pay(helper, share, "2.22")
	ids, u := pay(runner, errand, "3.33").MandateIDs, signIn(t, s, s.Auditor.Key)
	for depth, id := range ids {
		body := u.get("/mandates/"+id, http.StatusOK).body
		contains(t, body, ">Active<", "<dd>Now</dd>")
		for i, amount := range []string{"€1.11", "€2.22", "€3.33"} {
			if listed, inTimeline := strings.Contains(body, "<strong>"+amount), strings.Contains(body, "· "+amount); listed != (i >= depth) || inTimeline != listed {
				t.Errorf("at depth %d, %s is listed: %t, and in the timeline: %t", depth, amount, listed, inTimeline)
			}
		}
	}
	s.Admin.Post("/v1/mandates/"+ids[0]+"/revoke", api.Note{Note: "Phone stolen"}).Is(http.StatusOK)
	contains(t, u.get("/mandates/"+ids[2], http.StatusOK).body, ">Blocked<", "<strong>Revoked:</strong>", "None: Blocked")
	for _, id := range ids[1:] {
		s.Admin.Post("/v1/mandates/"+id+"/revoke", api.Note{Note: "End of " + id}).Is(http.StatusOK)
		contains(t, u.get("/mandates/"+id, http.StatusOK).body, "End of "+id)
	}
}

func TestATimelineStartsWithTheLatestEvent(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	open := s.Allow(100_00)
	id := s.Hold(open, 7_77).Attempt.MandateIDs[0]
	for range 25 {
		s.Hold(open, 1_00)
	}
	s.Hold(open, 9_99)
	u := signIn(t, s, s.Auditor.Key)
	for _, path := range []string{"/mandates/" + id, "/account?id=" + st.Account} {
		first := u.get(path, http.StatusOK).body
		second := u.get(nextPage(first), http.StatusOK).body
		contains(t, first, "Newest first", "· €9.99")
		contains(t, second, "· €7.77")
		if n := strings.Count(first+second, "· €"); n != 27 {
			t.Errorf("%s has %d payments in its timeline, want 27", path, n)
		}
	}
}

func nextPage(body string) string {
	return html.UnescapeString(regexp.MustCompile(`rel="next" href="/console([^"]+)"`).FindStringSubmatch(body)[1])
}

func TestADamagedRecordStillHasItsPage(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	held := s.Hold(s.Allow(60_00), 38_20).Attempt
	must(s.Database.Pool.Exec(t.Context(), `UPDATE events SET data = replace(data::text, '"amount":3820', '"amount":1')::json WHERE attempt_id = $1`, held.ID))
	body := signIn(t, s, s.Auditor.Key).get("/attempts/"+held.ID, http.StatusInternalServerError).body
	contains(t, body, "could not be worked out again", "€38.20")
}

func TestBadAddressesAreExplained(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	u := signIn(t, s, s.Auditor.Key)
	contains(t, u.get("/attempts?from=monday", http.StatusBadRequest).body, "not a valid value of from")
	for _, path := range []string{"/attempts?state=lost", "/attempts?cursor=x", "/attempts?account=%00", "/attempts/%ff", "/exceptions?open=maybe", "/account", "/search?q=%zz"} {
		contains(t, u.get(path, http.StatusBadRequest).body, "<h1>Bad Request")
	}
	for _, path := range []string{"/nowhere", "/attempts/none", "/mandates/none", "/account?id=none"} {
		contains(t, u.get(path, http.StatusNotFound).body, "<h1>Not Found")
	}
}

func TestFiltersHoldAcrossPagesAndInTheExport(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	open := s.Allow(100_00)
	for range 27 {
		s.Hold(open, 1_00)
	}
	s.Advance(24 * time.Hour)
	s.Hold(open, 2_00)

	u, filter := signIn(t, s, s.Auditor.Key), "?from=2026-03-02&to=2026-03-02"
	first := u.get("/attempts"+filter, http.StatusOK).body
	second := u.get(nextPage(first), http.StatusOK).body
	if a, b := strings.Count(first, "€1.00"), strings.Count(second, "€1.00"); a != 25 || b != 2 || strings.Contains(first, "€2.00") {
		t.Errorf("the pages have %d and %d of the day's attempts, want 25 and 2, and no other", a, b)
	}
	contains(t, html.UnescapeString(second), `"/console/attempts.csv`+filter+`"`, "First page")
	if lines := strings.Count(u.get("/attempts.csv"+filter, http.StatusOK).body, "\n"); lines != 28 {
		t.Errorf("the export has %d lines, want a header and 27", lines)
	}
}
