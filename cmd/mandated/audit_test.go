package main

import (
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/pgtest"
)

const (
	auditVerify     = "mandated audit verify --keys jwks.json "
	exportAndVerify = "export | " + auditVerify + "--since checkpoint.txt -"
)

// An auditedShell can also change the service's database.
type auditedShell struct {
	*shell
	pool  *pgxpool.Pool
	audit string // the command, pointed at the service
}

func (s *auditedShell) serveOn(database string) (stop func(syscall.Signal)) {
	url, stop := s.serve("--database-url '" + database + "'")
	s.saveSigningKeys(url)
	s.audit = "MANDATED_SERVER=" + url + " MANDATED_API_KEY=$(cat data/admin.key) mandated audit "
	return stop
}

func (s *auditedShell) sql(statements string) {
	s.Helper()
	if _, err := s.pool.Exec(s.Context(), statements); err != nil {
		s.Fatal(err)
	}
}

func TestAudit(t *testing.T) {
	s := &auditedShell{shell: newShell(t)}
	database := startDatabase(t)
	s.pool = pgtest.Connect(t, database)
	stop := s.serveOn(database)
	s.ok(s.audit + "checkpoint > early.txt")
	s.sql(`CREATE TABLE old_rounds AS TABLE log_rounds; CREATE TABLE old_runs AS TABLE log_runs;
		INSERT INTO events SELECT 'bob', seq, now(), 'account.put', 'admin' || seq, '', '{}', '{}', '', '' FROM generate_series(1, 1200) seq;
		INSERT INTO log_queue (at, events, accounts, last_seqs) VALUES (now(), 1200, '{bob}', '{1200}')`)
	s.ok(s.audit + "checkpoint > checkpoint.txt; " + s.audit + "export > log.jsonl")

	s.ok(auditVerify+"--since early.txt log.jsonl", "1202 of 1202 events", "Result sound")
	s.ok(auditVerify+"--since checkpoint.txt --json - < log.jsonl", `"valid": true`)
	s.showsAuditProgress()
	s.refusesAuditMisuse()
	s.exits(1, "head -n 5 log.jsonl | "+auditVerify+"--json -", `"valid": false`, `"kind": "deleted"`, "the export ends without entries 4 to")
	s.namesChangedEvents()

	s.sql(`TRUNCATE log_rounds, log_runs; INSERT INTO log_rounds TABLE old_rounds; INSERT INTO log_runs TABLE old_runs`)
	s.exits(1, s.audit+"checkpoint", "rolled back or rewritten")
	stop(syscall.SIGTERM)
	s.serveOn(database)
	s.exits(1, s.audit+exportAndVerify, "rolled_back the saved checkpoint has", "NOT SOUND")
}

// Each pipe stalls only after more than its buffer holds, so the command has begun by then.
func (s *auditedShell) showsAuditProgress() {
	s.ok(s.audit+"export | { head -c 1; sleep 1.1; cat; } > /dev/null", "Exported")
	s.ok("{ head -n 900 log.jsonl; sleep 1.1; tail -n +901 log.jsonl; } | "+auditVerify+"-", "Verified 1000 of", "Result sound")
}

func (s *auditedShell) refusesAuditMisuse() {
	s.exits(2, "mandated audit verify log.jsonl", "--keys is required")
	s.exits(2, auditVerify+"absent.jsonl", "absent.jsonl")
	s.exits(2, auditVerify+"jwks.json", "not an export")
	s.exits(2, auditVerify+"--since jwks.json log.jsonl", "the checkpoint does not start")
	s.exits(1, `echo '{"keys":[]}' > none.json; mandated audit verify --keys none.json log.jsonl`, "bad_checkpoint")
}

func (s *auditedShell) namesChangedEvents() {
	s.sql(`UPDATE events SET actor = 'other' WHERE account = 'bob' AND seq = 3;
		DELETE FROM events WHERE account = 'bob' AND seq = 5;
		UPDATE events SET seq = -seq WHERE account = 'bob' AND seq IN (7, 8); UPDATE events SET seq = seq + 15 WHERE seq < 0`)
	s.exits(1, s.audit+exportAndVerify, "edited entry", `event 3 of account "bob", is not what was logged`,
		"deleted entry", `account "bob" skips event 5`, "reordered entry", `event 8 of account "bob", was logged as its event 7`, "NOT SOUND")
}
