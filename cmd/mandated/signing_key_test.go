package main

import (
	"strings"
	"syscall"
	"testing"
)

// keyFunctions name the keys in a listing.
const keyFunctions = `
ids() { mandated signing-key list | awk -v state=$1 -v dir="/$2" '$3 == state && $NF ~ dir "$" { print $1 }' | sort; }
await() { for _ in $(seq 300); do [ "$(ids active $1 | wc -l)" = 2 ] && return; sleep 0.1; done; false; }
`

func TestSigningKeysAcrossRestarts(t *testing.T) {
	s, database := newShell(t), "--database-url '"+startDatabase(t)+"' "
	url, _ := s.serve(database)
	_, stop := s.serve(database + "--data-dir second")
	admin := "export MANDATED_SERVER=" + url + " MANDATED_API_KEY=$(cat data/admin.key)" + keyFunctions
	restart := func(meanwhile string) {
		stop(syscall.SIGKILL)
		s.ok(admin + meanwhile)
		_, stop = s.serve(database + "--data-dir second")
	}
	stolen := s.ok(admin + "chmod 644 second/log.key second/signing.jwk; cp -r second stolen; ids active second")

	s.ok(admin+"for id in $(ids active second); do mandated signing-key rotate -- $id; done; await second", "State retired")
	rotated := s.ok(admin + "ids active second")
	restart("")
	s.ok(admin+`[ "$(ids active second)" = "`+strings.TrimSpace(rotated)+`" ]; ls -l second/log.key second/signing.jwk | grep -c -e -rw-------`, "2")

	s.exits(2, admin+"mandated signing-key withdraw ID", "note")
	s.ok(admin+"for id in $(ids retired second); do mandated signing-key withdraw --note stolen -- $id; done", "State withdrawn")
	restart("cp stolen/log.key stolen/signing.jwk second")
	s.ok(admin+"ids withdrawn second", stolen)
	s.saveSigningKeys(url)
	for id := range strings.FieldsSeq(stolen) {
		s.exits(1, "grep -F -e "+id+" jwks.json")
	}
	s.exits(1, "cmp stolen/log.key second/log.key || cmp stolen/signing.jwk second/signing.jwk")
}

func TestAuditAfterTheLogKeyIsWithdrawn(t *testing.T) {
	s := newShell(t)
	url, _ := s.serve("--database-url '" + startDatabase(t) + "'")
	admin := "export MANDATED_SERVER=" + url + " MANDATED_API_KEY=$(cat data/admin.key)" + keyFunctions
	s.saveSigningKeys(url)
	s.ok(admin + `mv jwks.json old.json; mandated audit checkpoint > checkpoint.txt; mandated audit export > old.jsonl
		mandated signing-key withdraw --note stolen $(ids active data | grep ^log:); mandated audit export > new.jsonl`)
	s.saveSigningKeys(url)

	const since = "--since checkpoint.txt --since-keys old.json "
	s.ok(auditVerify+since+"new.jsonl", "Result sound")
	s.exits(1, auditVerify+since+"old.jsonl", "bad_checkpoint")
	s.exits(2, auditVerify+"--since checkpoint.txt new.jsonl", "see --since-keys")
	s.exits(2, auditVerify+"--since-keys old.json new.jsonl", "needs --since")
	s.ok("mandated audit verify --keys old.json old.jsonl", "Result sound")
	s.exits(1, "mandated audit verify --keys old.json new.jsonl", "bad_checkpoint")

	s.exits(1, admin+"mandated key create --role auditor --client firm --expires-at 0001-01-01T00:00:00Z", "before 1970")
}
