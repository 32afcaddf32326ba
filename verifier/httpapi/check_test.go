package httpapi_test

import (
	"slices"
	"testing"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestCheckReportsWhileItWaitsAndNamesDifferences(t *testing.T) {
	t.Parallel()
	s, ctx := st.Start(t), t.Context()
	held := s.Hold(s.Allow(60_00), 38_20)
	auditor, err := client.New(client.Config{URL: s.URL, Key: s.Auditor.Key})
	if err != nil {
		t.Fatal(err)
	}
	// The lock stalls the check until its first heartbeat has arrived.
	tx, err := s.Database.Pool.Begin(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if _, err := tx.Exec(ctx, `LOCK TABLE payees; INSERT INTO payees VALUES ('alice', 'stranger', true)`); err != nil {
		t.Fatal(err)
	}
	var found []api.Difference
	var updates []api.CheckUpdate
	err = auditor.Check(ctx, func(u api.CheckUpdate) error {
		if updates = append(updates, u); u.Difference != nil {
			found = append(found, *u.Difference)
		}
		if len(updates) > 1 {
			return nil
		}
		if second := auditor.Check(ctx, func(api.CheckUpdate) error { return nil }); verifier.ProblemOf(second).Reason != "overloaded" {
			t.Errorf("a second check at once: %v", second)
		}
		return tx.Commit(ctx)
	})
	if err != nil {
		t.Fatal(err)
	}
	// The row was committed after the check's snapshot began, so only the next check sees it.
	if len(found) > 0 || !updates[len(updates)-1].Done {
		t.Errorf("found %v, in %v", found, updates)
	}
	s.Eventually("the next check runs", func() bool {
		return auditor.Check(ctx, func(u api.CheckUpdate) error {
			if u.Difference != nil {
				found = append(found, *u.Difference)
			}
			return nil
		}) == nil
	})
	if want := []api.Difference{{Account: held.Attempt.Account, Subject: "payee stranger", Field: "paid", Stored: "true", Expected: "none"}}; !slices.Equal(found, want) {
		t.Errorf("found %v, want %v", found, want)
	}
}
