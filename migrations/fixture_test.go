package migrations_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/evidence"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Each testdata/schema-N.sql.gz is the month of "mandated demo --serve", as version N of the schema
// stored it, from "pg_dump --no-owner --no-privileges --rows-per-insert=100" without psql's backslash
// commands. Beside it is the log's checkpoint. Add a pair with each migration, and never change one.
func TestEveryStoredSchemaOpensWhole(t *testing.T) {
	dumps, latest := must(filepath.Glob("testdata/*.sql.gz")), len(must(filepath.Glob("*.sql")))
	if _, err := os.Stat("testdata/schema-" + strconv.Itoa(latest) + ".sql.gz"); err != nil {
		t.Fatalf("the latest schema has no fixture: %v", err)
	}
	fresh := pgtest.Connect(t, pgtest.EmptyURL(t, "UTF8"))
	must(0, migrations.Apply(t.Context(), fresh))
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			pool := load(t, dump)
			stored := texts(t, pool, `SELECT id || ' ' || state || ' ' || amount FROM attempts ORDER BY created_at DESC, seq DESC, account DESC`)
			must(0, migrations.Apply(t.Context(), pool))
			if diff := cmp.Diff(texts(t, fresh, describeSchema), texts(t, pool, describeSchema)); diff != "" {
				t.Errorf("a migration was edited (-fresh +migrated):\n%s", diff)
			}
			service := startAtLastEvent(t, pool)
			wantProvableAttempts(t, service, stored)
			wantSoundHistory(t, service, string(must(os.ReadFile(strings.TrimSuffix(dump, ".sql.gz")+".checkpoint"))))
		})
	}
}

const describeSchema = `
SELECT concat_ws(' ', table_name, column_name, udt_name, collation_name, is_nullable, column_default)
FROM information_schema.columns WHERE table_schema = 'public'
UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
UNION ALL SELECT conname FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 'n' ORDER BY 1`

func load(t *testing.T, dump string) *pgxpool.Pool {
	address := pgtest.EmptyURL(t, "UTF8")
	script := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(dump)))))))
	must(pgtest.Connect(t, address).Exec(t.Context(), string(script)))
	return pgtest.Connect(t, address) // the script changed its session's settings
}

// startAtLastEvent stops the clock there, so that no hold lapses.
func startAtLastEvent(t *testing.T, pool *pgxpool.Pool) *verifier.Service {
	var last time.Time
	must(0, pool.QueryRow(t.Context(), `SELECT max(at) FROM events`).Scan(&last))
	service := must(verifier.Start(t.Context(), pool, verifier.Config{
		SigningKey: fixtures.NewKey(sdjwt.ES256), AdminKey: verifier.NewAPIKey(), Now: fixtures.Stopped(last), Log: slog.New(slog.DiscardHandler),
	}))
	t.Cleanup(service.Close)
	return service
}

func wantProvableAttempts(t *testing.T, service *verifier.Service, stored []string) {
	auditor, keys := verifier.Caller{Role: api.Auditor}, must(service.SigningKeys(t.Context()))
	var listed []string
	for _, a := range must(service.Attempts(t.Context(), auditor, api.AttemptQuery{Page: api.Page{Limit: new(1000)}})).Attempts {
		listed = append(listed, fmt.Sprint(a.ID, " ", a.State, " ", a.Amount.Minor))
		bundle := must(json.Marshal(must(service.Evidence(t.Context(), auditor, a.ID))))
		for _, f := range must(evidence.Verify(bundle, keys)).Findings {
			// A mandate that was refused for what it says fails again, for the same reason.
			if f.Result == evidence.Failed && !strings.HasPrefix(f.Detail, a.Reason+": ") {
				t.Errorf("the evidence for attempt %s fails: %+v", a.ID, f)
			}
		}
	}
	if diff := cmp.Diff(stored, listed); diff != "" || len(listed) == 0 {
		t.Errorf("%d attempts (-stored +listed):\n%s", len(listed), diff)
	}
}

func wantSoundHistory(t *testing.T, service *verifier.Service, checkpoint string) {
	must(0, service.Check(t.Context(), func(update api.CheckUpdate) error {
		if update.Difference != nil {
			t.Errorf("the check found %+v", *update.Difference)
		}
		return nil
	}))
	keys := must(service.SigningKeys(t.Context()))
	var export bytes.Buffer
	must(0, service.ExportLog(t.Context(), &export))
	must(auditlog.Audit{
		Keys: keys, Since: new(must(auditlog.OpenCheckpoint(checkpoint, keys))),
		Found: func(f auditlog.Finding) { t.Errorf("the audit found %+v", f) }, Progress: func(auditlog.Summary) {},
	}.Verify(&export))
}

func texts(t *testing.T, pool *pgxpool.Pool, sql string) []string {
	return must(pgx.CollectRows(must(pool.Query(t.Context(), sql)), pgx.RowTo[string]))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
