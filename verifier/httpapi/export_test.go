package httpapi_test

import (
	"bytes"
	"encoding/csv"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

func exportedRows(t *testing.T, c *st.Client, query string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(c.Get("/v1/attempts/export" + query).Is(http.StatusOK).Body)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestExportKeepsTextInertAndAmountsExact(t *testing.T) {
	s := start(t)
	for name, cell := range map[string]string{
		`=HYPERLINK("x")`: `'=HYPERLINK("x")`, "+1": "'+1", "-1": "'-1", "@A1": "'@A1", "\t=1": "'\t=1", "  =1": "'  =1", "'a": "''a", "a,\"b\"\n=1": "a,\"b\"\n=1",
	} {
		payment := s.Cast.Merchant.Bill(mandate.Amount{Minor: mandate.MaxMinor, Currency: "KWD"})
		payment.Payee.Name = name
		s.Agent.Post("/v1/presentations", api.Presentation{PaymentMandate: s.Cast.Wallet.Direct(payment)}).Is(http.StatusCreated)
		filter := "?transaction_id=" + payment.TransactionID
		rows := exportedRows(t, s.Auditor, filter)
		equal(t, "rows", len(rows), 2)
		equal(t, "cells", rows[1][3:10], []string{"pending", "9007199254740.991", "9007199254740991", "0", "KWD", payment.Payee.ID, cell})
		var a api.Attempt
		if err := json.Unmarshal(s.Auditor.Get("/v1/attempts/export"+filter+"&format=jsonl").Body, &a); err != nil || a.Payee.Name != name {
			t.Errorf("the line names %q, and not %q: %v", a.Payee.Name, name, err)
		}
	}
	stranger := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "branch", Account: "bob"})
	equal(t, "another account's rows", len(exportedRows(t, stranger, "")), 1)
	equal(t, "empty", len(s.Auditor.Get("/v1/attempts/export?format=jsonl&state=failed").Is(http.StatusOK).Body), 0)
	s.Auditor.Get("/v1/attempts/export?format=xls").Is(http.StatusBadRequest)
	s.Auditor.Get("/v1/attempts/export?limit=5").Is(http.StatusBadRequest)
}

// cutter breaks the database's connections once a reply has begun.
type cutter struct {
	http.ResponseWriter
	database *st.Database
}

func (c cutter) Unwrap() http.ResponseWriter { return c.ResponseWriter }

func (c cutter) WriteHeader(status int) {
	c.database.Cut()
	c.ResponseWriter.WriteHeader(status)
}

func TestExportOfManyPagesIsWholeOrSaysSo(t *testing.T) {
	s := start(t)
	s.Agent.Post("/v1/presentations", s.Order(s.Allow(1), 2)).Is(http.StatusUnprocessableEntity)
	if _, err := s.Database.Pool.Exec(t.Context(), `
		INSERT INTO attempts SELECT (jsonb_populate_record(a, jsonb_build_object('id', 'copy' || n, 'seq', 10 + n))).*
		FROM attempts a, generate_series(1, 1100) n`); err != nil {
		t.Fatal(err)
	}
	ids := map[string]bool{}
	rows := exportedRows(t, s.Auditor, "")
	for _, row := range rows {
		ids[row[0]] = true
	}
	equal(t, "rows and ids", []int{len(rows), len(ids)}, []int{1102, 1102})

	handler := httpapi.New(s.Verifier, slog.New(slog.DiscardHandler))
	failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.ServeHTTP(cutter{w, s.Database}, r) }))
	defer failing.Close()
	defer s.Database.Mend()
	c, err := client.New(client.Config{URL: failing.URL, Key: s.Auditor.Key})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := c.ExportAttempts(t.Context(), api.ExportQuery{}, &out); err == nil || !strings.HasSuffix(out.String(), api.ExportCutOff) {
		t.Errorf("an export that was cut off gives the error %v", err)
	}
	if _, err := csv.NewReader(strings.NewReader(out.String())).ReadAll(); err == nil {
		t.Error("it reads as a whole CSV file")
	}
}
