package backup_test

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/shop"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest/connected"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func reviewNewPayees(s *st.Service) {
	s.Admin.Put(st.Path("/v1/accounts", st.Account, "limits"), api.Limits{ReviewNewPayees: true}).Is(http.StatusOK)
}

func TestHoldsAreNeitherReleasedNorChargedAgain(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	open := s.Allow(40_00)
	unknown := s.Hold(open, 7_00)
	s.Redeem(unknown)
	s.Advance(verifier.DefaultReceiptTimeout)
	pending, submitted := s.Hold(open, 10_00), s.Hold(open, 11_00)
	s.Redeem(submitted)
	reviewNewPayees(s)
	order := s.Order(open, 12_00)
	review := st.Read[api.Decision](s.Agent.Post("/v1/presentations", order))

	r, restored := restore(t, s, take(t, s.Database.URL), false)

	var held []int64
	for _, hold := range restored.Holds {
		held = append(held, hold.Minor)
	}
	if want := []int64{10_00, 12_00, 11_00, 7_00}; !slices.Equal(held, want) {
		t.Errorf("the holds are %+v; want the amounts %v", restored.Holds, want)
	}
	resume(r)
	for _, d := range []api.Decision{unknown, pending, submitted} {
		r.Processor.Post("/v1/redemptions", st.RedemptionOf(d)).Problem(http.StatusConflict, "token_spent")
		r.Agent.Post(st.Path("/v1/attempts", d.Attempt.ID, "cancel"), api.Note{}).Is(http.StatusConflict)
	}
	r.Admin.Post(st.Path("/v1/attempts", review.Attempt.ID, "review"), api.Review{Approve: new(true)}).Is(http.StatusConflict)
	if again := st.Read[api.Decision](r.Agent.Post("/v1/presentations", order)); again.Token != "" || again.Attempt.State != "unknown" {
		t.Errorf("a resend got %+v; want an unknown attempt and no token", again)
	}
	r.Advance(25 * time.Hour)
	r.Agent.Post("/v1/presentations", r.Order(open, 1)).Problem(http.StatusUnprocessableEntity, "budget_exceeded")
	wantClean(t, r)
	for _, d := range []api.Decision{unknown, pending, submitted, review} {
		wantState(t, r, d, budget.Unknown)
		wantProven(t, r, evidenceOf(r, d))
		r.Anonymous.Post("/v1/receipts", r.Paid(d, "pay-"+d.Attempt.ID)).Is(http.StatusOK)
		wantState(t, r, d, budget.Succeeded)
		wantProven(t, r, evidenceOf(r, d))
	}
	wantClean(t, r)
	wantSoundLog(t, r)
}

func TestDeletedAdminKeyCannotEndThePause(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	key := st.Read[api.Key](s.Admin.Post("/v1/keys", api.KeySettings{Role: api.Admin, Client: "leaver"}))

	r, restored := restore(t, s, take(t, s.Database.URL), false)

	r.WithKey(key.Secret).Put("/v1/pause", api.Pause{Paused: new(false)}).Is(http.StatusUnauthorized)
	if !slices.Equal(restored.RemovedKeys, []string{key.ID}) {
		t.Errorf("the keys removed are %v; want %s", restored.RemovedKeys, key.ID)
	}
}

func TestQuotesDoNotResume(t *testing.T) {
	t.Parallel()
	s := st.Start(t)
	merchant := shop.New(shop.Config{Merchant: s.Cast.Merchant})
	server := httptest.NewServer(merchant)
	defer server.Close()
	s.Admin.Put("/v1/parties/shop", merchant.Party(server.URL)).Is(http.StatusOK)
	reviewNewPayees(s)
	quote := func(cart string) (path string, payment api.QuotePayment) {
		merchant.PutCart(cart, fixtures.EUR("20.00"))
		q := st.Read[api.Quote](s.Agent.Post("/v1/quotes", api.QuoteRequest{MerchantID: "shop", CartID: cart, Instrument: fixtures.Card}))
		terms := mandate.Payment{TransactionID: q.TransactionID, Payee: q.Payee, Amount: q.Amount, Instrument: fixtures.Card}
		return "/v1/quotes/" + q.ID, api.QuotePayment{PaymentMandate: s.Cast.Agent.Close(s.Allow(20_00), terms)}
	}
	unclaimed, _ := quote("a")
	presented, payment := quote("b")
	st.Read[api.Quote](s.Agent.Post(presented+"/pay", payment))
	s.Admin.Put("/v1/pause", api.Pause{Paused: new(true)}).Is(http.StatusOK)
	claimed, payment := quote("c")
	st.Read[api.Quote](s.Agent.Post(claimed+"/pay", payment))

	r, _ := restore(t, s, take(t, s.Database.URL), false)

	r.Agent.Get(unclaimed).Is(http.StatusNotFound)
	r.Agent.Get(claimed).Is(http.StatusNotFound)
	if got := st.Read[api.Quote](r.Agent.Get(presented)).Payment; got.Status != "unknown" {
		t.Errorf("the quote's payment is %+v; want it unknown", got)
	}
	if due := number(t, r.Database.Pool, `SELECT count(due_at) FROM quotes`); due != 0 {
		t.Errorf("%d quotes have a turn to come; want none", due)
	}
}

func TestStripeIsAskedAndNotCharged(t *testing.T) {
	t.Parallel()
	var original verifier.Charger
	s, standIn := connected.StartCustom(t, st.Options{}, func(c stripe.Config, ctx context.Context, host verifier.ChargerHost) (verifier.Charger, error) {
		processor, err := c.Start(ctx, host)
		original = cmp.Or(original, processor)
		return processor, err
	})
	charged, unsent := s.Hold(s.Allow(60_00), 10_00), s.Hold(s.Allow(60_00), 11_00)
	for _, held := range []api.Decision{charged, unsent} { // as the processor leaves them just before its first send
		must(s.Verifier.Redeem(t.Context(), verifier.Caller{Role: api.Processor, Client: stripe.PartyID}, st.RedemptionOf(held)))
		must(s.Database.Pool.Exec(t.Context(), `INSERT INTO stripe_charges (account, attempt_id, due_at) VALUES ($1, $2, $3)`,
			st.Account, held.Attempt.ID, s.Clock.Now().Add(time.Minute)))
	}
	file := take(t, s.Database.URL)
	if err := original.Charge(t.Context(), charged.Token, *charged.Attempt); err != nil {
		t.Fatal(err)
	}
	s.Database.Cut()

	r, _ := restore(t, s, file, false)

	for turns, wait := range []time.Duration{2 * time.Minute, 24 * time.Hour} {
		r.Advance(wait)
		r.Eventually("Stripe has been asked about both", func() bool {
			return strings.Count(r.Log.String(), "after a restore") > turns && number(t, r.Database.Pool, `SELECT count(due_at) FROM stripe_charges`) == 1
		})
		wantState(t, r, charged, budget.Succeeded)
		wantState(t, r, unsent, budget.Unknown)
	}
	if charges := len(standIn.Charges()); charges != 1 {
		t.Errorf("Stripe has charged %d times; want once, before the restore", charges)
	}
}
