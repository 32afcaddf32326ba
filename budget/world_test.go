package budget

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	tokenTTL       = 5 * time.Minute
	receiptTimeout = 15 * time.Minute
	ok             = "ok"
)

var (
	start = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)
	card  = mandate.Instrument{ID: "card-1", Type: "card"}
)

// A world is a ledger on its own database and clock, with the accounts alice and bob.
type world struct {
	*Ledger
	t          *testing.T
	elapsed    atomic.Int64
	serial     atomic.Int64
	processors processors
}

// processors are psp and psp2, which list every payee. They redeem, except for the payee "stall".
type processors struct{ lax bool }

func (processors) Lists(party, _ string) bool    { return party == "psp" || party == "psp2" }
func (p processors) AllRedeem(payee string) bool { return !p.lax && payee != "stall" }

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldOn(t, pgtest.Pool(t))
}

// unauditedWorld is for a test that corrupts the ledger.
func unauditedWorld(t *testing.T) *world {
	t.Parallel()
	return enrolledWorld(t, pgtest.Pool(t))
}

// worldOn checks the ledger's invariants when the test ends.
func worldOn(t *testing.T, pool *pgxpool.Pool) *world {
	w := enrolledWorld(t, pool)
	t.Cleanup(w.audit)
	return w
}

func enrolledWorld(t *testing.T, pool *pgxpool.Pool) *world {
	w := &world{t: t}
	w.Ledger = w.replica(pool)
	w.enrol("alice", map[string]string{AnyProcessor: "pm_alice"})
	w.enrol("bob", map[string]string{AnyProcessor: "pm_bob"})
	return w
}

func (w *world) replica(pool *pgxpool.Pool) *Ledger {
	l := Open(pool, Config{Now: w.time, TokenTTL: tokenTTL, ReceiptTimeout: receiptTimeout, MaxUnknownAge: day, Sign: sign, Log: slog.New(slog.DiscardHandler)})
	w.t.Cleanup(l.Close)
	return l
}

func sign(id string, _ mandate.References, refusal *mandate.Refusal, _ time.Time) (string, error) {
	switch {
	case id == "unsignable":
		return "", errors.New("cannot sign")
	case refusal != nil:
		return id + " " + string(refusal.Reason), nil
	}
	return id + " accepted", nil
}

func (w *world) time() time.Time      { return start.Add(time.Duration(w.elapsed.Load())) }
func (w *world) wait(d time.Duration) { w.elapsed.Add(int64(d)) }
func (w *world) waitTill(t time.Time) { w.wait(t.Sub(w.time())) }

func (w *world) name(kind string) string { return fmt.Sprintf("%s-%04d", kind, w.serial.Add(1)) }

func (w *world) enrol(account string, credentials map[string]string, signers ...Signer) {
	w.t.Helper()
	if signers == nil {
		signers = []Signer{{Issuer: "wallet"}}
	}
	_, err := w.PutAccount(w.t.Context(), "admin", account,
		Settings{Signers: signers, Instruments: []Instrument{{ID: card.ID, Type: card.Type, Credentials: credentials}}})
	w.check(err)
}

// An open is an open mandate.
type open struct {
	id    string
	terms mandate.Terms
}

func (w *world) open(terms mandate.Terms) open { return open{w.name("open"), terms} }
func (w *world) budget(limit int64) open       { return w.open(mandate.Terms{Budget: upTo(limit)}) }

func upTo(limit int64) *mandate.Budget { return &mandate.Budget{Currency: "EUR", Max: limit} }

// payment is a new closed mandate of alice's, for a new purchase at the shop.
func (w *world) payment(amount int64, chain ...open) Presentation {
	id := w.name("attempt")
	as := &mandate.Assessment{
		ID: id, References: mandate.References{SDHash: "sd-" + id, JWT: "jwt-" + id, Presentation: "whole-" + id},
		Signer: mandate.Signer{Issuer: "wallet"},
		Payment: mandate.Payment{
			TransactionID: "for-" + id, Payee: mandate.Merchant{ID: "shop"},
			Amount: mandate.Amount{Minor: amount, Currency: "EUR"}, Instrument: card,
		},
	}
	for _, m := range chain {
		as.MandateIDs, as.Terms = append(as.MandateIDs, m.id), append(as.Terms, m.terms)
	}
	return Presentation{
		Account: "alice", Client: "agent", Assessment: as, Processors: w.processors,
		Evidence: mandate.Presentation{PaymentMandate: "chain of " + id},
	}
}

// An option changes a presentation.
type option func(*Presentation)

func (p Presentation) with(options ...option) Presentation {
	p.Assessment = new(*p.Assessment)
	for _, o := range options {
		o(&p)
	}
	return p
}

func from(account string) option { return func(p *Presentation) { p.Account = account } }
func by(client string) option    { return func(p *Presentation) { p.Client = client } }
func at(payee string) option     { return func(p *Presentation) { p.Assessment.Payment.Payee.ID = payee } }
func cart(id string) option      { return func(p *Presentation) { p.Assessment.CheckoutID = id } }
func dryRun(p *Presentation)     { p.DryRun = true }

func purchase(id string) option {
	return func(p *Presentation) { p.Assessment.Payment.TransactionID = id }
}

func dated(t time.Time) option {
	return func(p *Presentation) { p.Assessment.Payment.ExecutionDate = t }
}

func failing(stage mandate.Stage, reason mandate.Reason) option {
	return func(p *Presentation) {
		p.Assessment.Stage, p.Assessment.Refusal = stage, mandate.Refuse(reason, "it failed")
	}
}

// together queues operations in order while the writer is busy, so that they share one batch.
// Each must begin by calling the ledger.
func (w *world) together(operations ...func()) {
	var wg sync.WaitGroup
	resume := w.stall(&wg)
	for _, operation := range operations {
		w.enqueue(&wg, operation)
	}
	resume()
	wg.Wait()
}

func (w *world) stall(wg *sync.WaitGroup) (resume func()) {
	busy, free := make(chan none), make(chan none)
	block := sync.OnceFunc(func() { close(busy); <-free })
	wg.Go(func() {
		if _, err := run(w.t.Context(), w.Ledger, func(*book) { block() }, func(*book) (none, error) { return none{}, nil }); err != nil {
			w.t.Error(err)
		}
	})
	<-busy
	return func() { close(free) }
}

func (w *world) enqueue(wg *sync.WaitGroup, operation func()) {
	before := w.Stats().Queued
	wg.Go(operation)
	for w.Stats().Queued == before {
		runtime.Gosched()
	}
}

// presentTogether decides presentations in as few batches as they fit, and returns the verdicts.
func (w *world) presentTogether(presentations ...Presentation) []string {
	verdicts := make([]string, len(presentations))
	var operations []func()
	for i, p := range presentations {
		operations = append(operations, func() { verdicts[i] = verdict(w.Reserve(w.t.Context(), p)) })
	}
	w.together(operations...)
	return verdicts
}

// script runs statements one by one, which is how Citus takes them.
func (w *world) script(sql string) {
	w.t.Helper()
	for statement := range strings.SplitSeq(strings.ReplaceAll(sql, "; ", ";\n"), ";\n") {
		_, err := w.pool.Exec(w.t.Context(), statement)
		w.check(err)
	}
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
