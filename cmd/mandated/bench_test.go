package main

import "testing"

// This shows that the parts run, not how fast.
func TestBenchRunsEveryPart(t *testing.T) {
	s := newShell(t)
	s.ok("mandated bench verify present busy purchase replicas latency history --requests 20 --rounds 1 --accounts 3 --clients 4 --history 100",
		"× two checks", "presentations, one mandate", "whole purchases", "× one replica", "p99", "× after a tenth", "read attempts by payee")
	s.exits(2, "mandated bench everything", "everything")
	s.exits(1, "mandated bench verify --database-url 'host=db'", "postgres:// URL")
}
