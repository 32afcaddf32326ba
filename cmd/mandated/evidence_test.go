package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/client"
)

func (s *shell) saveSigningKeys(url string) {
	s.Helper()
	c, err := client.New(client.Config{URL: url})
	if err != nil {
		s.Fatal(err)
	}
	keys, err := c.SigningKeys(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	text, _ := json.Marshal(keys) // it was just read from JSON
	if err := os.WriteFile(filepath.Join(s.dir, "jwks.json"), text, 0o600); err != nil {
		s.Fatal(err)
	}
}

func TestEvidenceAndExport(t *testing.T) {
	s := newShell(t)
	url, _ := s.serve("--sandbox")
	id := s.valueOf(s.ok(mintPayment+"mandated present payment.txt"), "Attempt")
	s.saveSigningKeys(url)
	s.ok("mandated evidence get -- " + id + " > bundle.json")

	const verify = "mandated evidence verify --keys jwks.json "
	s.ok(verify+"bundle.json", "passed log", "not provided checkout_receipt", "EUR 38.20 of EUR 60.00", "VERIFIED: attempt "+id)
	s.ok(verify+"--json - < bundle.json", `"valid": true`, `"result": "not_provided"`)
	s.exits(1, "sed s/3820/382/ bundle.json | "+verify+"-", "failed", "not genuine")
	s.exits(2, verify+"jwks.json", "evidence bundle")
	s.exits(2, "mandated evidence verify bundle.json", "--keys is required")
	s.exits(2, "mandated evidence verify --keys open.txt bundle.json", "--keys open.txt")

	s.ok("mandated attempt export --state pending", "id,created_at", ",pending,38.20,3820,0,EUR,my-shop,")
	s.ok("mandated attempt export --format jsonl", `"amount":{"amount":3820,"currency":"EUR"}`)
	s.exits(2, "mandated attempt export --format xls", "csv or jsonl")
}
