package demo_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/demo"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestMonth(t *testing.T) {
	expectNoDataLeft(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := demo.Serve(ctx, demo.AnyPort, slog.New(slog.DiscardHandler), func(url, key string) {
		defer interrupt()
		if err := inspectMonth(t, url, key); err != nil {
			t.Error(err)
		}
	})
	if err != nil {
		t.Error(err)
	}
}

func inspectMonth(t *testing.T, url, key string) error {
	admin, err := client.New(client.Config{URL: url, Key: key})
	if err != nil {
		return err
	}
	o, err := admin.Overview(t.Context())
	if err != nil {
		return err
	}
	wantAll(t, o.Volumes, func(v api.Volume) string { return v.Currency }, "EUR GBP JPY USD")
	wantAll(t, o.OldestHolds, func(a api.Attempt) string { return a.State }, "pending review unknown")
	wantAll(t, o.Exceptions, func(e api.Exception) string { return e.Kind }, "late_success refund_due")
	wantAll(t, o.Refusals, func(r api.RefusalCount) string { return r.Reason },
		"amount_out_of_range budget_exceeded currency_mismatch limit_exceeded mandate_revoked payee_not_allowed purchase_paid too_soon")

	before := time.Now().Truncate(time.Second)
	made, err := admin.CreateKey(t.Context(), api.KeySettings{Role: api.Auditor, Client: "visitor"})
	if made.CreatedAt.Before(before) {
		t.Errorf("the service's clock reads %v at %v", made.CreatedAt, before)
	}
	return err
}

func wantAll[T any](t *testing.T, rows []T, name func(T) string, want string) {
	t.Helper()
	var names []string
	for _, row := range rows {
		names = append(names, name(row))
	}
	if slices.Sort(names); strings.Join(names, " ") != want {
		t.Errorf("got %v; want %s", names, want)
	}
}

func TestMonthIsServedOnlyOnLoopback(t *testing.T) {
	err := demo.Serve(t.Context(), "no address", slog.New(slog.DiscardHandler), nil)
	if err == nil || !strings.Contains(err.Error(), "only on loopback") {
		t.Errorf("got %v", err)
	}
}
