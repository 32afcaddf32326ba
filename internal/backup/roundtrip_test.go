package backup_test

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/backup"
	"github.com/mandated-ap2/mandated/internal/evidence"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func keysOf(t *testing.T, s *st.Service) sdjwt.KeySet {
	return must(must(client.New(client.Config{URL: s.URL})).SigningKeys(t.Context()))
}

func evidenceOf(s *st.Service, held api.Decision) []byte {
	return s.Auditor.Get(st.Path("/v1/attempts", held.Attempt.ID, "evidence")).Is(http.StatusOK).Body
}

func wantProven(t *testing.T, s *st.Service, bundle []byte) {
	t.Helper()
	if report := must(evidence.Verify(bundle, keysOf(t, s))); !report.Valid {
		t.Errorf("the evidence does not verify: %+v", report.Findings)
	}
}

func wantSoundLog(t *testing.T, s *st.Service) {
	t.Helper()
	var export bytes.Buffer
	if err := s.Verifier.ExportLog(t.Context(), &export); err != nil {
		t.Fatal(err)
	}
	must(auditlog.Audit{
		Keys: keysOf(t, s), Progress: func(auditlog.Summary) {},
		Found: func(f auditlog.Finding) { t.Errorf("audit: %+v", f) },
	}.Verify(&export))
}

func TestRestoredLedgerIsWholeAndPaused(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	const awkward = "tab\t line\n\\. \\N \"é\" 💳"
	open := s.Allow(60_00)
	paid := s.Hold(open, 38_20)
	s.Redeem(paid)
	s.Anonymous.Post("/v1/receipts", s.Paid(paid, awkward)).Is(http.StatusOK)
	bundle := evidenceOf(s, paid)

	r, restored := restore(t, s, take(t, s.Database.URL), false)

	r.Agent.Post("/v1/presentations", r.Order(open, 1_00)).Problem(http.StatusServiceUnavailable, "paused")
	history := string(r.Auditor.Get("/v1/history").Is(http.StatusOK).Body)
	if !strings.Contains(history, "restored from a backup of "+restored.TakenAt.Format("2006-01-02T15:04:05Z")) {
		t.Errorf("the service's history does not tell of the restore: %s", history)
	}
	if got := st.Read[api.Attempt](r.Agent.Get(st.Path("/v1/attempts", paid.Attempt.ID))).PaymentID; got != awkward {
		t.Errorf("the payment id is %q; want %q", got, awkward)
	}
	wantProven(t, r, bundle)
	wantProven(t, r, evidenceOf(r, paid))
	resume(r)
	r.Agent.Post("/v1/presentations", r.Order(open, 21_81)).Problem(http.StatusUnprocessableEntity, "budget_exceeded")
	r.Redeem(r.Hold(open, 21_80))
	wantClean(t, r)
	wantSoundLog(t, r)
}

func TestBackupDuringPaymentsIsOfOneMoment(t *testing.T) {
	t.Parallel()
	s := st.StartWith(t, st.Options{Unchecked: true})
	open := s.Allow(1_000_000_00)
	before := s.Hold(open, 1)
	paying, stop := context.WithCancel(t.Context())
	var agent sync.WaitGroup
	agent.Go(func() {
		for paying.Err() == nil {
			if reply := s.Agent.Post("/v1/presentations", s.Order(open, 1)); reply.Status != http.StatusCreated {
				t.Error(reply)
			}
		}
	})
	files := []string{take(t, s.Database.URL), take(t, s.Database.URL)}
	stop()
	agent.Wait()
	for _, file := range files {
		r, _ := restore(t, s, file, true)
		wantState(t, r, before, budget.Pending)
		wantClean(t, r)
		wantSoundLog(t, r)
	}
}

func TestMoveKeepsPaymentsUnderWay(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	held := s.Hold(s.Allow(60_00), 38_20)
	admin := s.NewClient(api.KeySettings{Role: api.Admin, Client: "ops"})

	r, _ := restore(t, s, take(t, s.Database.URL), true)

	r.Processor.Post("/v1/redemptions", st.RedemptionOf(held)).Problem(http.StatusServiceUnavailable, "paused")
	r.WithKey(admin.Key).Put("/v1/pause", api.Pause{Paused: new(false)}).Is(http.StatusOK)
	r.Redeem(held)
	wantClean(t, r)
}

func TestBackupOfTheFirstSchemaIsMigrated(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.EmptyURL(t, "UTF8"), t.Context()
	old := pgtest.Connect(t, url)
	if err := migrations.ApplyUpTo(ctx, old, 1); err != nil {
		t.Fatal(err)
	}
	must(old.Exec(ctx, `UPDATE service SET keys_version = 7`))
	to := emptyPlace(t)

	restored := must(backup.Restore(ctx, take(t, url), to, false))

	const version = `SELECT max(version_id) FROM goose_db_version`
	pool := pgtest.Connect(t, to.DatabaseURL)
	if got, want := number(t, pool, version), number(t, pgtest.Pool(t), version); restored.Schema != 1 || got != want {
		t.Errorf("schema %d was restored as %d; want 1 as %d", restored.Schema, got, want)
	}
	if got := number(t, pool, `SELECT keys_version FROM service WHERE paused`); got != 7 {
		t.Errorf("keys_version is %d; want 7", got)
	}
}

func TestSequencesGoOnFromWhereTheyWere(t *testing.T) {
	t.Parallel()
	url, to := pgtest.URL(t), emptyPlace(t)
	const sequences = ` FROM pg_sequences WHERE sequencename NOT LIKE 'goose%'`
	must(pgtest.Connect(t, url).Exec(t.Context(), `SELECT setval(sequencename::text, 500)`+sequences))
	must(backup.Restore(t.Context(), take(t, url), to, false))
	if got := number(t, pgtest.Connect(t, to.DatabaseURL), `SELECT min(coalesce(last_value, 0))`+sequences); got < 500 {
		t.Errorf("a sequence is at %d; want 500 or more", got)
	}
}

func number(t *testing.T, pool *pgxpool.Pool, sql string) (n int64) {
	t.Helper()
	if err := pool.QueryRow(t.Context(), sql).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}
