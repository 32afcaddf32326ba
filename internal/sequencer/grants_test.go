package sequencer_test

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/evidence"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// restricted leaves one replica, which has only the grants of docs/log.md.
func restricted(t *testing.T) *st.Service {
	owner, role := st.Start(t), "service_"+strings.ToLower(rand.Text())
	owner.Stop()
	owner.Verifier.Close()
	grants := regexp.MustCompile("(?s)```sql\n(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/log.md")))[1]
	var schema string
	must(0, owner.Database.Pool.QueryRow(t.Context(), "SELECT current_schema()").Scan(&schema))
	script := "CREATE ROLE mandated_service LOGIN; GRANT USAGE ON SCHEMA public TO mandated_service;" + string(grants)
	must(owner.Database.Pool.Exec(t.Context(), strings.NewReplacer("mandated_service", role, "public", schema).Replace(script)))
	t.Cleanup(func() {
		must(owner.Database.Pool.Exec(context.Background(), "DROP OWNED BY "+role+"; DROP ROLE "+role))
	})
	address := must(url.Parse(owner.Database.URL))
	query := address.Query()
	query.Set("role", role)
	address.RawQuery = query.Encode()
	owner.Database.URL = address.String()
	return owner.Replica()
}

func TestTheDocumentedGrantsLetTheServiceRun(t *testing.T) {
	s := restricted(t)
	must(0, migrations.Apply(t.Context(), s.Database.Pool))
	s.Enrol("bob")
	s.NewClient(api.KeySettings{Role: api.Auditor, Client: "another"})
	shop(s)
	lapsing := s.Hold(s.Allow(10_00), 1_00)
	s.Advance(time.Hour)
	s.Admin.Delete("/v1/accounts/bob").Is(http.StatusNoContent)
	s.Admin.Delete(st.Path("/v1/parties", st.ProcessorID)).Is(http.StatusNoContent)
	for _, path := range []string{"/v1/overview", "/v1/check", "/v1/exceptions", "/v1/attempts/export"} {
		s.Auditor.Get(path).Is(http.StatusOK)
	}
	bundle := s.Auditor.Get(st.Path("/v1/attempts", lapsing.Attempt.ID, "evidence")).Is(http.StatusOK).Body
	if report := must(evidence.Verify(bundle, keysOf(s))); !report.Valid || report.Attempt.State != "expired" {
		t.Errorf("got %+v", report)
	}
	wantAllLogged(t, s)
	s.Eventually("the totals are added up", func() (folded bool) {
		must(0, s.Database.Pool.QueryRow(t.Context(), `SELECT NOT EXISTS (SELECT FROM total_changes)`).Scan(&folded))
		return folded
	})
	if log := s.Log.String(); strings.Contains(log, "permission denied") {
		t.Error(log)
	}
}

func TestTheDocumentedGrantsKeepHistoryAsItIs(t *testing.T) {
	s := restricted(t)
	for table, column := range map[string]string{"events": "seq", "log_origin": "origin", "log_rounds": "hashes", "log_runs": "first_leaf"} {
		for _, sql := range []string{"UPDATE " + table + " SET " + column + " = " + column, "DELETE FROM " + table, "TRUNCATE " + table} {
			if _, err := s.Database.Pool.Exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "42501") {
				t.Errorf("%s: %v, want a lack of privilege", sql, err)
			}
		}
	}
}
