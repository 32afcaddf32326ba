package faulttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const (
	agents   = 128
	accounts = 16
	patience = 30 * time.Second // with a call whose outcome stays unknown

	// An errand's tries want more than its two mandates allow, and want some purchases twice.
	triesPerErrand     = 24
	purchasesPerErrand = 24
	budget             = 300_00
	maxUses            = 7
	maxPrice           = 80_00
)

// A market is everyone who calls the service, and what they remember.
type market struct {
	ctx                     context.Context
	fail                    context.CancelCauseFunc
	cast                    *fixtures.Cast
	admin, agent, processor *client.Client
	operations              atomic.Int64

	mu      sync.Mutex
	tries   int
	errand  *errand
	told    map[string]string  // the furthest state that a reply gave for each attempt
	charges map[string]*charge // the processor's books, by idempotency key
	delayed []*charge          // whose receipts are still on their way
	tally   map[string]int
}

// An errand is purchases that agents race to pay, under either of two open mandates.
type errand struct {
	number  int
	account string
	open    [2]string
	prices  [purchasesPerErrand]int64
}

func openMarket(t *testing.T, c *cluster) *market {
	m := &market{cast: fixtures.NewCast(time.Now), told: map[string]string{}, charges: map[string]*charge{}, tally: map[string]int{}}
	m.ctx, m.fail = context.WithCancelCause(t.Context())
	m.admin = must(client.New(client.Config{URL: "http://cluster.invalid", Key: c.adminKey, Transport: c}))(t)
	for id, party := range m.cast.Parties() {
		must(m.admin.PutParty(m.ctx, id, api.Party{Party: party}))(t)
	}
	for i := range accounts {
		account := api.Account{
			Signers:     []api.Signer{{Issuer: fixtures.WalletID}},
			Instruments: []api.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Credential: api.Credential{"*": "pm_card"}}},
		}
		if i%2 == 0 { // never reached, but their windows must stay right
			account.Limits = api.Limits{PerDay: map[string]int64{"EUR": 1 << 50}, Attempts: &api.Velocity{Count: 1 << 40, WindowSeconds: 60}}
		}
		must(m.admin.PutAccount(m.ctx, fmt.Sprint("account-", i), account))(t)
	}
	as := func(key api.KeySettings) *client.Client {
		return m.admin.WithKey(must(m.admin.CreateKey(m.ctx, key))(t).Secret)
	}
	m.agent = as(api.KeySettings{Role: api.Agent, Client: "agent", Account: api.AnyAccount})
	m.processor = as(api.KeySettings{Role: api.Processor, Client: fixtures.ProcessorID})
	return m
}

// nextTry returns an errand and the dice for one try at it. The seed fixes both, but not who comes first.
func (m *market) nextTry() (*errand, *rand.Rand) {
	m.mu.Lock()
	defer m.mu.Unlock()
	dice := rand.New(rand.NewPCG(*seed, uint64(m.tries)))
	if m.tries%triesPerErrand == 0 {
		m.errand = m.newErrand(m.tries/triesPerErrand, dice)
	}
	m.tries++
	return m.errand, dice
}

func (m *market) newErrand(number int, dice *rand.Rand) *errand {
	e := &errand{number: number, account: fmt.Sprint("account-", dice.IntN(accounts))}
	for i := range e.open {
		// The member makes each mandate's content, and so its id, its own.
		wallet := m.cast.Wallet.With(fixtures.Set("errand", fmt.Sprint(number, "/", i)))
		e.open[i] = wallet.Open(fixtures.Budget(euros(budget)), fixtures.Times(maxUses, mandate.OnDemand))
	}
	for i := range e.prices {
		e.prices[i] = 1 + dice.Int64N(maxPrice)
	}
	return e
}

func euros(cents int64) mandate.Amount { return mandate.Amount{Minor: cents, Currency: "EUR"} }

// ask is one operation: it repeats a call until the answer is definite. Anything but a
// success or a problem with one of the expected reasons ends the run.
func ask[Reply any](m *market, call func() (Reply, error), expected ...string) (Reply, *api.Problem, bool) {
	defer m.operations.Add(1)
	giveUp := time.Now().Add(patience)
	reply, err := call()
	for inDoubt(err) && m.ctx.Err() == nil && time.Now().Before(giveUp) {
		reply, err = call()
	}
	problem, _ := errors.AsType[*api.Problem](err)
	if err != nil && (problem == nil || !slices.Contains(expected, problem.Reason)) {
		m.fail(err)
	}
	return reply, problem, err == nil
}

func inDoubt(err error) bool {
	_, unknown := errors.AsType[*client.UnknownOutcomeError](err)
	return unknown
}

// stages orders the states. Those of the last stage are final, since this processor never succeeds late.
var stages = map[string]int{"pending": 1, "submitted": 2, "unknown": 3, "succeeded": 4, "failed": 4, "expired": 4, "cancelled": 4, "refused": 4}

// mayFollow reports whether an attempt that was in one state can be in another later.
func mayFollow(before, after string) bool {
	switch after {
	case before:
		return true
	case "refused":
		return before == ""
	case "expired", "cancelled":
		return stages[before] <= stages["pending"]
	}
	return stages[after] > stages[before]
}

// hear notes what a reply said of an attempt. Replies may overtake each other, but not contradict.
func (m *market) hear(attemptID, state string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch before := m.told[attemptID]; {
	case mayFollow(before, state):
		m.told[attemptID] = state
	case !mayFollow(state, before):
		m.fail(fmt.Errorf("attempt %s was said to be both %s and %s", attemptID, before, state))
	}
}

func (m *market) count(what string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tally[what]++
}
