package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestTheSandboxsShopIsPaidAfterARestart(t *testing.T) {
	s := newShell(t)
	_, stop := s.serve("--sandbox")
	stop(syscall.SIGTERM)
	url, _ := s.serve("--sandbox")
	succeed := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := sandbox.In(filepath.Join(s.dir, "data")).Key(api.Agent)
	succeed(err)
	agent, err := client.New(client.Config{URL: url, Key: key})
	succeed(err)
	quote, err := agent.CreateQuote(t.Context(), api.QuoteRequest{MerchantID: sandbox.ShopID, CartID: sandbox.ShopCart, Instrument: fixtures.Card})
	succeed(err)
	succeed(os.WriteFile(filepath.Join(s.dir, "checkout.jwt"), []byte(quote.CheckoutJWT), 0o600))
	s.ok("mandated mint open --budget 'EUR 60.00' > open.txt; mandated mint close open.txt --checkout checkout.jwt > payment.txt")
	payment, err := os.ReadFile(filepath.Join(s.dir, "payment.txt"))
	succeed(err)
	quote, err = agent.PayQuote(t.Context(), quote.ID, api.QuotePayment{PaymentMandate: string(payment)})
	for giveUp := time.Now().Add(time.Minute); err == nil && quote.Payment.NextAction == api.Wait && time.Now().Before(giveUp); {
		time.Sleep(50 * time.Millisecond)
		quote, err = agent.Quote(t.Context(), quote.ID)
	}
	succeed(err)
	if quote.Payment.Status != "succeeded" {
		t.Errorf("the payment is %+v", quote.Payment)
	}
}
