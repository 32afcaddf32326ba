package main

import (
	"syscall"
	"testing"
)

// A sandbox is an ordinary data folder with a ready cast, so its commands can show that the keys came along.
func TestBackupRestoreAndMove(t *testing.T) {
	s := newShell(t)
	_, stop := s.serve("--sandbox")
	s.ok(`mandated mint open --budget "EUR 60.00" > open.txt
		mandated mint close open.txt --payee grocer --amount "EUR 38.20" > payment.txt
		mandated present payment.txt`)
	s.ok("sha256sum data/sandbox/*.{jwk,key} > sums")
	s.ok("mandated backup live.zip --data-dir data/sandbox", "Attempts 1", "signing.jwk")
	s.ok("ls -l live.zip", "-rw-------")
	s.exits(1, "mandated backup live.zip --data-dir data/sandbox", "replaces no file")
	s.exits(1, "mandated restore live.zip --data-dir data/sandbox", "overwrites nothing")
	s.exits(1, "mandated restore live.zip --data-dir other --moved", "was running during this backup")
	s.exits(2, "mandated backup -", "cannot be piped")
	stop(syscall.SIGKILL)

	s.ok("mv data lost; MANDATED_MOVED=true mandated restore live.zip --data-dir data/sandbox; sha256sum -c sums",
		"Restored, and paused.", "pending 1 EUR 38.20", "mandated reconcile", "mandated resume")
	_, stop = s.serve("--sandbox")
	s.ok("mandated present payment.txt; mandated check", "State unknown", "differences: 0")
	s.ok("mandated mint receipt payment.txt | mandated receipt -; mandated resume", "State succeeded")
	stop(syscall.SIGTERM)

	own := " --database-url '" + startDatabase(t) + "'"
	s.ok("mandated backup last.zip --data-dir data/sandbox; mv data old")
	s.ok("mandated restore last.zip --moved --data-dir data/sandbox"+own+"; sha256sum -c sums; test ! -e data/sandbox/postgres",
		"No attempt held money", "Never start the old service again")
	s.ok("mandated check"+own, "differences: 0")
	s.ok("mandated backup own.zip --data-dir data/sandbox"+own, "Attempts 1")
}
