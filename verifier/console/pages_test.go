package console_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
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
	next := regexp.MustCompile(`rel="next" href="/console([^"]+)"`).FindStringSubmatch(first)[1]
	second := u.get(html.UnescapeString(next), http.StatusOK).body
	if a, b := strings.Count(first, "€1.00"), strings.Count(second, "€1.00"); a != 25 || b != 2 || strings.Contains(first, "€2.00") {
		t.Errorf("the pages have %d and %d of the day's attempts, want 25 and 2, and no other", a, b)
	}
	contains(t, html.UnescapeString(second), `"/console/attempts.csv`+filter+`"`, "First page")
	if lines := strings.Count(u.get("/attempts.csv"+filter, http.StatusOK).body, "\n"); lines != 28 {
		t.Errorf("the export has %d lines, want a header and 27", lines)
	}
}
