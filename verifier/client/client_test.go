package client_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v; want %v", what, got, want)
	}
}

// outcome names an error as a caller would sort it.
func outcome(err error) string {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem.Reason
	}
	if _, ok := errors.AsType[*client.UnknownOutcomeError](err); ok {
		return "unknown"
	}
	if err != nil {
		return "failed"
	}
	return "ok"
}

func connect(url, key string) *client.Client {
	return must(client.New(client.Config{URL: url, Key: key}))
}

func TestPayments(t *testing.T) {
	s, ctx := servicetest.Start(t), t.Context()
	agent, processor, admin := connect(s.URL, s.Agent.Key), connect(s.URL, s.Processor.Key), connect(s.URL+"/", s.Admin.Key)
	open := s.Allow(60_00)
	order := s.Order(open, 38_20)
	held := must(agent.Present(ctx, order))
	id, mandateID := held.Attempt.ID, held.Attempt.MandateIDs[0]
	equal(t, "first resent", held.Resent, false)
	equal(t, "second resent", must(agent.Present(ctx, order)).Resent, true)
	equal(t, "credential", *must(processor.Redeem(ctx, servicetest.RedemptionOf(held))).Credential, servicetest.Credential)
	equal(t, "resolved", must(processor.Resolve(ctx, id, api.Resolution{Outcome: "failed", Note: "no trace"})).State, "failed")
	equal(t, "receipt", must(agent.WithKey("").ApplyReceipt(ctx, s.Paid(held, "pay-1"))).Outcome, "conflict")
	exception := must(admin.Exceptions(ctx, api.ExceptionQuery{Open: new(true)})).Exceptions[0]
	equal(t, "closed", must(admin.CloseException(ctx, exception.ID, api.Closing{Note: "seen"})).Note, "seen")
	equal(t, "closed ones", len(must(admin.Exceptions(ctx, api.ExceptionQuery{Open: new(false)})).Exceptions), 1)
	equal(t, "cancelled", must(agent.Cancel(ctx, s.Hold(open, 1_00).Attempt.ID, api.Note{})).State, "cancelled")
	_, err := agent.Present(ctx, s.Order(open, 25_00))
	equal(t, "overspending", outcome(err), "budget_exceeded")

	equal(t, "state", must(agent.Attempt(ctx, id)).State, "succeeded")
	equal(t, "purchase", must(agent.Purchase(ctx, servicetest.Account, held.Attempt.TransactionID)).Outcome, "paid")
	equal(t, "settled", must(agent.Mandate(ctx, mandateID)).Budget.Settled, 38_20)
	equal(t, "mandates", len(must(agent.Mandates(ctx, api.MandateQuery{})).Mandates), 1)
	page := must(agent.Attempts(ctx, api.AttemptQuery{Page: api.Page{Limit: new(2)}}))
	equal(t, "second page", len(must(agent.Attempts(ctx, api.AttemptQuery{Page: api.Page{Cursor: *page.Next}})).Attempts), 1)
	equal(t, "later attempts", len(must(agent.Attempts(ctx, api.AttemptQuery{From: s.Clock.Now().Add(time.Millisecond)})).Attempts), 0)
	equal(t, "attempt's event", must(admin.AttemptHistory(ctx, id, api.Page{})).Events[0].Type, "attempt.pending")
	equal(t, "mandate's event", must(admin.MandateHistory(ctx, mandateID, api.Page{})).Events[0].Type, "attempt.pending")
	equal(t, "revoked", must(agent.Revoke(ctx, mandateID, api.Note{})).Revoked, true)
}

func TestSetUp(t *testing.T) {
	s, ctx := servicetest.Start(t), t.Context()
	admin, one := connect(s.URL, s.Admin.Key), api.Page{Limit: new(1)}
	const id = "a/b?c %2F#é"
	equal(t, "put account", must(admin.PutAccount(ctx, id, s.Settings())).ID, id)
	equal(t, "account", must(admin.Account(ctx, id)).ID, id)
	equal(t, "accounts", len(must(admin.Accounts(ctx, api.Page{})).Accounts), 2)
	equal(t, "instruments", len(must(admin.Instruments(ctx, id)).Instruments), 1)
	equal(t, "account's event", must(admin.AccountHistory(ctx, id, one)).Events[0].Account, id)
	equal(t, "deleting the account", outcome(admin.DeleteAccount(ctx, id)), "ok")
	equal(t, "put party", must(admin.PutParty(ctx, id, api.Party{Party: s.Cast.Wallet.Party()})).ID, id)
	equal(t, "party", must(admin.Party(ctx, id)).ID, id)
	equal(t, "parties", len(must(admin.Parties(ctx, one)).Parties), 1)
	equal(t, "deleting the party", outcome(admin.DeleteParty(ctx, id)), "ok")
	key := must(admin.CreateKey(ctx, api.KeySettings{Role: api.Auditor, Client: "firm"}))
	equal(t, "key", must(admin.Key(ctx, key.ID)).Client, "firm")
	equal(t, "events", len(must(admin.WithKey(key.Secret).ServiceHistory(ctx, one)).Events), 1)
	equal(t, "deleting the key", outcome(admin.DeleteKey(ctx, key.ID)), "ok")
	equal(t, "deleting it again", outcome(admin.DeleteKey(ctx, key.ID)), "not_found")
	equal(t, "set pause", *must(admin.SetPause(ctx, true)).Paused, true)
	equal(t, "pause", *must(admin.Pause(ctx)).Paused, true)
	equal(t, "life", outcome(admin.Alive(ctx)), "ok")
	equal(t, "health", outcome(admin.Healthy(ctx)), "ok")
	equal(t, "signing keys", len(must(admin.SigningKeys(ctx)).Keys), 2)
	equal(t, "OpenAPI file", strings.Contains(string(must(admin.OpenAPI(ctx))), "/v1/presentations"), true)
}

func TestBadURL(t *testing.T) {
	for _, url := range []string{"", "cp.example", "ftp://cp.example", "https://cp.example?a", "https://me:secret@cp.example"} {
		if _, err := client.New(client.Config{URL: url}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", url, err)
		}
	}
}
