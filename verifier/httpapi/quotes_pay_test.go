package httpapi_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func (m *market) pause(paused bool) {
	m.Admin.Put("/v1/pause", api.Pause{Paused: &paused}).Is(http.StatusOK)
}

// completeWith has a handler stand in for the shop's complete_url.
func (m *market) completeWith(handler http.HandlerFunc) {
	mux := http.NewServeMux()
	mux.Handle("/checkout", m.shop)
	mux.Handle("/complete", handler)
	m.serveShop(mux)
}

// awaitLastTurn cuts rests short, until no quote has anything left to do.
func (m *market) awaitLastTurn() {
	m.t.Helper()
	m.Eventually("the last turn has ended", func() bool {
		tag, err := m.Database.Pool.Exec(m.t.Context(), `UPDATE quotes SET due_at = 'epoch' WHERE due_at IS NOT NULL`)
		return err == nil && tag.RowsAffected() == 0
	})
}

func (m *market) attempt(status api.QuoteStatus) api.Attempt {
	return st.Read[api.Attempt](m.Auditor.Get("/v1/attempts/" + status.AttemptID))
}

func TestFiftyPaysOfAQuoteAtOnceChargeOnce(t *testing.T) {
	m := startMarket(t)
	q, replicas := m.quote(), []*st.Service{m.Service, m.Replica()}
	replies := make([]*st.Reply, 50)
	var wg sync.WaitGroup
	for i := range replies {
		payment := m.sign(quoted(q))
		wg.Go(func() { replies[i] = replicas[i%2].Agent.Post(payPath(q), payment) })
	}
	wg.Wait()
	paid := m.await(q, "succeeded")
	for _, reply := range replies {
		equal(t, "payment", *st.Read[api.Quote](reply).Payment, paid)
	}
	equal(t, "attempts", attemptIDs(m.Auditor.Get("/v1/attempts")), []string{paid.AttemptID})
	equal(t, "posts", m.shop.Posts(), 1)
	m.charged(1)
}

func TestManyQuotesOfOneCartChargeOnce(t *testing.T) {
	m := startMarket(t)
	var wg sync.WaitGroup
	for range 8 {
		q := m.quote()
		payment := m.sign(quoted(q))
		wg.Go(func() { m.Agent.Post(payPath(q), payment) })
	}
	wg.Wait()
	again := m.pay(m.quote())
	equal(t, "a later quote", []string{again.Status, again.Reason, string(again.NextAction)}, []string{"refused", "purchase_paid", "done"})
	m.charged(1)
}

func TestAMerchantThatChargesAndHangsIsUnknownAndNeverPaidAgain(t *testing.T) {
	m := startMarketWith(t, verifier.Config{PayWait: time.Minute, CompletionTimeout: 2 * time.Second})
	m.shop.PutCart("cart-82", cartTotal)
	q, sameCart, samePrice := m.quote(), m.quote(), st.Read[api.Quote](m.ask("cart-82"))
	release, payment := m.shop.Hang(), m.sign(quoted(q))
	first := m.Agent.Post(payPath(q), payment)
	unknown := *st.Read[api.Quote](first).Payment
	equal(t, "status", []string{unknown.Status, string(unknown.NextAction)}, []string{"unknown", "wait"})
	m.Eventually("the ledger doubts the charge", func() bool { return m.attempt(unknown).State == "unknown" })
	events := st.Read[api.Events](m.Auditor.Get(st.Path("/v1/attempts", unknown.AttemptID, "history"))).Events
	equal(t, "who doubts it", events[len(events)-1].Actor, "service")

	for reason, retry := range map[string]api.Quote{"purchase_in_flight": sameCart, "outcome_unknown": samePrice} {
		status := m.pay(retry)
		equal(t, "a retry", []string{status.Status, status.Reason, string(status.NextAction)}, []string{"refused", reason, "wait"})
	}
	release()
	equal(t, "attempt", m.await(q, "succeeded").AttemptID, unknown.AttemptID)
	m.awaitLastTurn()
	m.charged(1)
	lacks(t, "the replies and the log", string(first.Body)+string(m.Agent.Get(quotePath(q)).Body)+m.Log.String(), "mt_"+unknown.AttemptID, st.Credential, payment.PaymentMandate)
}

func TestResendingEndsAnHourAfterTheTokenAndALateReceiptStillCounts(t *testing.T) {
	m := startMarketWith(t, verifier.Config{PayWait: time.Millisecond, CompletionTimeout: time.Second})
	q := m.quote()
	m.shop.Hang()
	m.pay(q)
	m.Eventually("the token is sent again", func() bool { return m.shop.Posts() > 1 && len(m.shop.Charges()) > 0 })
	m.Advance(verifier.DefaultTokenTTL + time.Hour)
	m.awaitLastTurn()
	m.Anonymous.Post("/v1/receipts", api.Receipt{PaymentReceipt: m.Cast.Processor.Paid(m.attempt(m.await(q, "unknown")).Reference)}).Is(http.StatusOK)
	m.await(q, "succeeded")
	m.charged(1)
}

func TestOnlyASignedReceiptOrALapsedTokenEndsAQuotesPayment(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"an error":       func(w http.ResponseWriter) { http.Error(w, "declined", http.StatusPaymentRequired) },
		"no receipt":     func(w http.ResponseWriter) { _, _ = w.Write([]byte(`{}`)) },
		"a junk receipt": func(w http.ResponseWriter) { _, _ = w.Write([]byte(`{"payment_receipt": "declined"}`)) },
	} {
		t.Run(name, func(t *testing.T) {
			m := startMarket(t)
			m.completeWith(func(w http.ResponseWriter, _ *http.Request) { answer(w) })
			q := m.quote()
			equal(t, "status", m.pay(q).Status, "unknown")
			m.Advance(verifier.DefaultTokenTTL)
			equal(t, "next action", m.await(q, "expired").NextAction, api.NewMandate)
			m.awaitLastTurn()
		})
	}
}

// With a processor that does not redeem, only the service can keep a late token from being charged.
func TestAnUnredeemedTokenIsNotSentOnceItHasLapsedOrItsMandateIsRevoked(t *testing.T) {
	for name, end := range map[string]func(*market, api.Attempt){
		"lapsed": func(m *market, _ api.Attempt) { m.Advance(verifier.DefaultTokenTTL) },
		"revoked": func(m *market, a api.Attempt) {
			m.Admin.Post(st.Path("/v1/mandates", a.MandateIDs[0], "revoke"), api.Note{}).Is(http.StatusOK)
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := startMarket(t)
			processor := m.Cast.Processor.Party()
			processor.Redeems = false
			m.Admin.Put("/v1/parties/"+st.ProcessorID, processor).Is(http.StatusOK)
			m.completeWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
			q := m.quote()
			end(m, m.attempt(m.pay(q)))
			m.awaitLastTurn()
			m.await(q, "unknown")
		})
	}
}

func TestADeclineOrARefusalSpendsTheQuoteButNotTheCart(t *testing.T) {
	m := startMarket(t)
	q := m.quote()
	m.shop.DeclineNext()
	declined := m.pay(q)
	equal(t, "status", []string{declined.Status, declined.DeclineCode}, []string{"failed", m.attempt(declined).DeclineCode})
	equal(t, "paid again", m.pay(q), declined)

	q = m.quote()
	tooSmall := api.QuotePayment{PaymentMandate: m.Cast.Agent.Close(m.Cast.Wallet.Open(fixtures.AtMost(fixtures.EUR("10"))), quoted(q))}
	refused := *st.Read[api.Quote](m.Agent.Post(payPath(q), tooSmall)).Payment
	equal(t, "status", []string{refused.Status, refused.Reason}, []string{"refused", "amount_out_of_range"})
	equal(t, "paid again", m.pay(q), refused)
	m.charged(0)

	equal(t, "a new quote", m.pay(m.quote()).Status, "succeeded")
	m.charged(1)
}

func TestAQuoteInReviewGoesOnOnlyIfApproved(t *testing.T) {
	m := startMarket(t)
	m.Admin.Put(st.Path("/v1/accounts", st.Account, "limits"), api.Limits{ReviewNewPayees: true}).Is(http.StatusOK)
	for charges, outcome := range []string{"cancelled", "succeeded"} {
		q := m.quote()
		held := m.pay(q)
		equal(t, "status", held.Status, "review")
		m.Advance(2 * time.Hour)
		equal(t, "posts", m.shop.Posts(), 0)
		m.Admin.Post(st.Path("/v1/attempts", held.AttemptID, "review"), api.Review{Approve: new(charges == 1)}).Is(http.StatusOK)
		m.await(q, outcome)
		m.awaitLastTurn()
		m.charged(charges)
	}
}

func TestAPausedQuoteWaitsButNotPastItsLife(t *testing.T) {
	m := startMarket(t)
	old := m.quote()
	m.pause(true)
	waiting := m.pay(old)
	equal(t, "status", []string{waiting.Status, waiting.Reason}, []string{"pending", "paused"})
	m.Advance(12 * time.Minute)
	equal(t, "reason", m.await(old, "expired").Reason, api.QuoteExpired)

	q := m.quote()
	equal(t, "status", m.pay(q).Status, "pending")
	m.charged(0)
	m.pause(false)
	m.await(q, "succeeded")
	equal(t, "the old quote", m.pay(old).Status, "expired")
	m.charged(1)
}

// A tokenCharger hands the test each token.
type tokenCharger chan api.Decision

func (tokenCharger) Handles(context.Context, string) bool         { return true }
func (tokenCharger) Resume(context.Context) error                 { return nil }
func (tokenCharger) Notify(context.Context, string, []byte) error { return nil }

func (c tokenCharger) Charge(ctx context.Context, token string, attempt api.Attempt) error {
	select {
	case c <- api.Decision{Token: token, Attempt: &attempt}:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestTheChargerTakesAQuoteWhoseMerchantHadNoCompleteURL(t *testing.T) {
	charger := make(tokenCharger)
	start := func(context.Context, verifier.ChargerHost) (verifier.Charger, error) { return charger, nil }
	m := startMarketWith(t, verifier.Config{NewCharger: start, PayWait: time.Millisecond})
	party := m.serveShop(m.shop)
	party.CompleteURL = ""
	m.Admin.Put("/v1/parties/"+shopID, party).Is(http.StatusOK)
	q := m.quote()
	m.serveShop(m.shop)
	m.pay(q)
	held := <-charger
	equal(t, "the token again", (<-charger).Token, held.Token)
	m.Redeem(held)
	go func() { // a turn that is under way may still hand it over
		for range charger {
		}
	}()
	m.awaitLastTurn() // the rest is the charger's own work
	close(charger)
	m.Anonymous.Post("/v1/receipts", m.Paid(held, "pay-1")).Is(http.StatusOK)
	m.await(q, "succeeded")
	equal(t, "posts", m.shop.Posts(), 0)
}
