package sequencer_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startForDamage leaves out the contract's check, which allows no 500.
func startForDamage(t *testing.T) *st.Service { return st.StartWith(t, st.Options{Unchecked: true}) }

func keysOf(s *st.Service) sdjwt.KeySet {
	return st.Read[sdjwt.KeySet](s.Anonymous.Get("/.well-known/jwks.json"))
}

func checkpointOf(s *st.Service) *auditlog.Checkpoint {
	return new(must(auditlog.OpenCheckpoint(st.Read[api.LogCheckpoint](s.Auditor.Get("/v1/log/checkpoint")).Checkpoint, keysOf(s))))
}

func exportOf(s *st.Service) []byte {
	return s.Auditor.Get("/v1/log/export").Is(http.StatusOK).Body
}

// shop leaves a success, a refusal, and a success that came after a failure.
func shop(s *st.Service) {
	open := s.Allow(60_00)
	paid, late := s.Hold(open, 30_00), s.Hold(open, 20_00)
	s.Agent.Post("/v1/presentations", s.Order(open, 20_00)).Is(http.StatusUnprocessableEntity)
	s.Redeem(paid)
	s.Redeem(late)
	s.Anonymous.Post("/v1/receipts", s.Paid(paid, rand.Text())).Is(http.StatusOK)
	s.Anonymous.Post("/v1/receipts", s.Declined(late)).Is(http.StatusOK)
	s.Hold(open, 30_00)
	s.Anonymous.Post("/v1/receipts", s.Paid(late, rand.Text())).Is(http.StatusOK)
}

// wantAudit wants a finding that matches a pattern, or none if that is empty.
func wantAudit(t *testing.T, s *st.Service, export []byte, since *auditlog.Checkpoint, want string) auditlog.Summary {
	t.Helper()
	var found strings.Builder
	summary := must(auditlog.Audit{
		Keys: keysOf(s), Since: since, Progress: func(auditlog.Summary) {},
		Found: func(f auditlog.Finding) { fmt.Fprintf(&found, "%s: %s\n", f.Kind, f.Detail) },
	}.Verify(bytes.NewReader(export)))
	if !regexp.MustCompile(want).MatchString(found.String()) || (want == "") != (summary.Findings == 0) {
		t.Errorf("the audit found:\n%swant %q", &found, want)
	}
	return summary
}

func wantAllLogged(t *testing.T, s *st.Service) {
	t.Helper()
	var stored int64
	must(0, s.Database.Pool.QueryRow(t.Context(), `SELECT count(*) FROM events`).Scan(&stored))
	if logged := wantAudit(t, s, exportOf(s), nil, "").Events; logged != stored {
		t.Errorf("%d events are logged, of %d", logged, stored)
	}
}

func TestRacingReplicasKeepOneLog(t *testing.T) {
	s := st.Start(t)
	var replicas sync.WaitGroup
	seen := make([][]*auditlog.Checkpoint, 3)
	for i, r := range []*st.Service{s, s.Replica(), s.Replica()} {
		replicas.Go(func() {
			for range 10 {
				r.Hold(r.Allow(10_00), 1_00)
				seen[i] = append(seen[i], checkpointOf(r))
			}
		})
	}
	replicas.Wait()
	shop(s)
	s.Eventually("the queue drains by itself", func() bool {
		s.Clock.Advance(1000)
		return must(s.Verifier.LogLag(t.Context())) == 0
	})
	wantAllLogged(t, s)
	last := checkpointOf(s)
	for _, c := range slices.Concat(seen...) {
		proof := st.Read[api.Consistency](s.Auditor.Get(fmt.Sprintf("/v1/log/consistency?from=%d&to=%d", c.Size, last.Size))).Proof
		if err := tlog.CheckTree(proof, last.Size, last.Root, c.Size, c.Root); err != nil || c.Origin != last.Origin {
			t.Errorf("%v does not lead to %v: %v", c, last, err)
		}
	}
	s.Auditor.Get("/v1/log/consistency?from=1&to=9999").Problem(http.StatusBadRequest, "bad_request")
}

func TestAnInclusionProofVouchesForAnEventAndItsTexts(t *testing.T) {
	s := startForDamage(t)
	held := s.Hold(s.Allow(60_00), 10_00)
	proof := st.Read[api.Inclusion](s.Auditor.Get("/v1/log/inclusion?account=alice&seq=2"))
	head, entry := must(auditlog.OpenCheckpoint(proof.Checkpoint, keysOf(s))), auditlog.Entry(proof.Entry)
	if event := must(head.Vouch(entry)); event.AttemptID != held.Attempt.ID || entry.PaymentMandate == "" {
		t.Errorf("the entry is %+v", entry)
	}
	for _, text := range []*string{&entry.Leaf, &entry.PaymentMandate, &entry.Checkout} {
		*text += " "
		if _, err := head.Vouch(entry); err == nil {
			t.Errorf("the checkpoint vouches for %q", *text)
		}
		*text = strings.TrimSuffix(*text, " ")
	}
	s.Auditor.Get("/v1/log/inclusion?account=alice&seq=3").Problem(http.StatusNotFound, "not_found")
	must(s.Database.Pool.Exec(t.Context(), `UPDATE events SET actor = 'other'`))
	s.Auditor.Get("/v1/log/inclusion?account=alice&seq=2").Problem(http.StatusInternalServerError, "log_damaged")
	must(s.Database.Pool.Exec(t.Context(), `DELETE FROM events`))
	s.Auditor.Get("/v1/log/inclusion?account=alice&seq=2").Problem(http.StatusInternalServerError, "log_damaged")
}

func TestChangesToTheDatabaseAreNamed(t *testing.T) {
	for sql, want := range map[string]string{
		`UPDATE events SET actor = 'other' WHERE account = 'alice' AND seq = 3`:                                                 `edited: entry \d+, event 3 of account "alice"`,
		`UPDATE events SET payment_mandate = payment_mandate || '~' WHERE account = 'alice' AND seq = 2`:                        `edited: entry \d+, event 2 of account "alice"`,
		`DELETE FROM events WHERE account = 'alice' AND seq = 4`:                                                                `(?s)deleted: entry \d+ was logged.*"alice" skips event 4`,
		`UPDATE events SET seq = -seq WHERE account = 'alice' AND seq IN (2, 3); UPDATE events SET seq = seq + 5 WHERE seq < 0`: `reordered: entry \d+, event 3 of account "alice", was logged as its event 2`,
	} {
		s := st.Start(t)
		shop(s)
		saved := checkpointOf(s)
		must(s.Database.Pool.Exec(t.Context(), sql))
		wantAudit(t, s, exportOf(s), saved, want)
	}
}

func lineOf(text []byte) (line auditlog.Line, err error) {
	err = json.Unmarshal(text, &line)
	return line, err
}

func TestChangesToAnExportAreNamed(t *testing.T) {
	s := st.Start(t)
	saved := checkpointOf(s)
	shop(s)
	export := exportOf(s)
	wantAudit(t, s, export, saved, "")
	lines := slices.Collect(bytes.Lines(export))
	wantAudit(t, s, bytes.Replace(export, []byte("attempt.refused"), []byte("attempt.noticed"), 1), saved, `edited: entry \d+, event 4 of account "alice"`)
	wantAudit(t, s, slices.Concat(slices.Concat(lines[:3], lines[4:])...), saved, "deleted: the export skips entry 2")
	wantAudit(t, s, slices.Concat(lines[:3]...), saved, "deleted: the export ends without entries 2 to")
	wantAudit(t, s, bytes.Replace(export, []byte("mandated/"), []byte("elsewhere/"), 1), nil, "bad_checkpoint")
	wantAudit(t, s, export, &auditlog.Checkpoint{Origin: "elsewhere"}, "other_log")
	wantAudit(t, s, bytes.Replace(export, []byte(`"size":`), []byte(`"size":1`), 1), saved, "malformed: line 1 has the size")
	wantAudit(t, s, slices.Concat(export, lines[len(lines)-1]), saved, "wrong_root")
	forged := auditlog.Line{Leaf: strings.Replace(must(lineOf(lines[1])).Leaf, `"service"`, `"someone"`, 1)}
	forged.Hash = tlog.RecordHash([]byte(forged.Leaf))
	wantAudit(t, s, bytes.Replace(export, lines[1], append(must(json.Marshal(forged)), '\n'), 1), saved, "^wrong_root")
	lines[2], lines[3] = lines[3], lines[2]
	wantAudit(t, s, slices.Concat(lines...), saved, "(?s)reordered: entry 1 comes after entry 2.*wrong_root")
}

func TestARollbackIsNamed(t *testing.T) {
	s := startForDamage(t)
	checkpointOf(s)
	var backup, restore string
	for _, table := range []string{"accounts", "events", "log_rounds", "log_runs"} {
		backup += fmt.Sprintf(`CREATE TABLE old_%s AS TABLE %[1]s;`, table)
		restore += fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s TABLE old_%[1]s;`, table)
	}
	must(s.Database.Pool.Exec(t.Context(), backup))
	shop(s)
	saved := checkpointOf(s)
	must(s.Database.Pool.Exec(t.Context(), restore))
	s.Auditor.Get("/v1/log/checkpoint").Problem(http.StatusInternalServerError, "log_damaged")

	restarted := s.Replica()
	wantAudit(t, s, exportOf(restarted), saved, "rolled_back: the saved checkpoint has")
	shop(restarted)
	wantAudit(t, s, exportOf(restarted), saved, "rolled_back: the log's first")
	s.Auditor.Get("/v1/log/checkpoint").Problem(http.StatusInternalServerError, "log_damaged")
}
