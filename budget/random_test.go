package budget

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
)

// A game draws operations on a few mandates and purchases, so that they often collide.
type game struct {
	*world
	*rand.Rand
	model     model
	chains    [][]open
	presented []*play
	accepted  []*play
}

// A play is one closed mandate, as the ledger and the model each know it.
type play struct {
	Presentation
	twin     *modelAttempt
	decision Decision
}

// A move is one operation. Both of its functions return the answer in a word.
type move struct {
	onLedger func(*Ledger) string
	onModel  func() string
}

func newGame(t *testing.T, seed uint64) *game {
	g := &game{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 0))}
	g.model = model{now: start, owners: map[string]string{}, revoked: map[string]bool{}}
	for range 4 {
		g.addChains()
	}
	return g
}

func pick[T any](g *game, from ...T) T { return from[g.IntN(len(from))] }

// recent picks one of the last few.
func recent[T any](g *game, from []T, few int) T { return pick(g, from[max(0, len(from)-few):]...) }

func (g *game) addChains() {
	draw := func() open {
		return g.open(pick(g,
			mandate.Terms{Budget: upTo(100)}, mandate.Terms{Budget: upTo(300)}, mandate.Terms{MaxUses: new(int64(1))},
			mandate.Terms{Budget: upTo(200), Frequency: mandate.OnDemand, MaxUses: new(int64(4))},
			mandate.Terms{Budget: upTo(100), Frequency: mandate.Daily}))
	}
	user := draw()
	g.chains = append(g.chains, []open{user}, []open{user, draw()}, []open{user, draw()})
}

func (g *game) newPlay() *play {
	era := len(g.presented) / 20
	a := &modelAttempt{
		account: pick(g, "alice", "alice", "alice", "alice", "alice", "bob"), payee: pick(g, "shop", "shop", "stall"),
		purchase: fmt.Sprint(era, "-", g.IntN(10)), cart: pick(g, "", "", fmt.Sprint(era, "-", g.IntN(2))),
		amount: 10 + 10*g.Int64N(6), chain: recent(g, g.chains, 12),
	}
	p := &play{twin: a, Presentation: g.payment(a.amount, a.chain...).with(from(a.account), at(a.payee), purchase(a.purchase), cart(a.cart))}
	a.id = p.Assessment.ID
	g.presented = append(g.presented, p)
	return p
}

func (g *game) move() move {
	ctx := g.t.Context()
	kind := g.IntN(10)
	if kind < 5 || len(g.accepted) == 0 {
		p := g.newPlay()
		if kind == 0 {
			p = recent(g, g.presented, 10)
		}
		return move{func(l *Ledger) string { return verdict(l.Reserve(ctx, p.Presentation)) }, func() string { return g.model.reserve(p.twin) }}
	}
	p, processor, paymentID := recent(g, g.accepted, 10), pick(g, "psp", "psp", "psp", "psp2"), pick(g, "", "", "", "pay-1", "pay-2")
	a := p.decision.Attempt
	switch kind {
	case 5, 6:
		return move{func(l *Ledger) string { return answerOf(l.Redeem(ctx, g.redemption(p.decision, processor))) },
			func() string { return g.model.redeem(p.twin, processor) }}
	case 7, 8:
		return move{func(l *Ledger) string {
			return effectOf(l.Settle(ctx, g.receipt(a.References.JWT, processor, paid(paymentID))))
		},
			func() string { return g.model.receipt(p.twin, processor, paymentID) }}
	}
	return pick(g,
		move{func(l *Ledger) string { return answerOf(l.Cancel(ctx, "admin", a.Key, "", g.processors)) },
			func() string { return g.model.cancel(p.twin) }},
		move{func(l *Ledger) string { return answerOf(l.Resolve(ctx, "admin", a.Key, paid(paymentID), "")) },
			func() string { return g.model.resolve(p.twin, paymentID) }})
}

func answerOf[T any](_ T, err error) string   { return reasonOf(err) }
func effectOf(s Settlement, err error) string { return cmp.Or(string(s.Effect), reasonOf(err)) }

// betweenRounds learns the new tokens, lets time pass, and now and then revokes a mandate.
func (g *game) betweenRounds() {
	attempts, _, err := g.Attempts(g.t.Context(), AttemptFilter{From: g.time()}, Page{Limit: 1000})
	g.check(err)
	for _, p := range g.presented {
		for _, a := range attempts {
			if a.ID == p.twin.id && a.gotToken() {
				p.decision = Decision{Attempt: *a, Token: a.token()}
				g.accepted = append(g.accepted, p)
			}
		}
	}
	g.wait(pick(g, time.Second, time.Second, time.Second, time.Minute, time.Minute, tokenTTL, receiptTimeout, 22*time.Hour))
	g.model.now = g.time()
	if g.IntN(4) == 0 {
		g.addChains()
	}
}

func TestTheLedgerAgreesWithAModel(t *testing.T) {
	for seed, batch := range []int{1, 4, 16, 32} {
		t.Run(fmt.Sprintf("seed %d in batches of %d", seed, batch), func(t *testing.T) {
			g := newGame(t, uint64(seed))
			for round := range 40 + 120/batch {
				g.playInOrder(round, batch)
				g.betweenRounds()
				if g.IntN(3) > 0 {
					g.lapseAfter(0)
					g.model.lapse()
				}
				if g.IntN(12) == 0 {
					m := pick(g, recent(g, g.chains, 12)...)
					g.revoke(m)
					g.model.revoke(m.id)
				}
			}
			g.compareStates()
		})
	}
}

func (g *game) playInOrder(round, batch int) {
	got, want, operations := make([]string, batch), make([]string, batch), make([]func(), batch)
	for i := range batch {
		m := g.move()
		want[i], operations[i] = m.onModel(), func() { got[i] = m.onLedger(g.Ledger) }
	}
	g.together(operations...)
	g.equal(fmt.Sprint("answers of round ", round), got, want)
}

func (g *game) compareStates() {
	attempts, _, err := g.Attempts(g.t.Context(), AttemptFilter{}, Page{Limit: len(g.presented)})
	g.check(err)
	got, want := map[string]State{}, map[string]State{}
	for _, a := range attempts {
		got[a.ID] = a.State
	}
	for _, a := range g.model.attempts {
		want[a.id] = a.state
	}
	g.equal("states", got, want)
}

// Every operation goes to both replicas at once. No order is known, so the world's invariants are the judge.
func TestTwoReplicasKeepTheInvariants(t *testing.T) {
	g := newGame(t, 7)
	replicas := []*Ledger{g.Ledger, g.replica(pgtest.Connect(t, g.pool.Config().ConnString()))}
	for round := 0; len(g.accepted) < 80; round++ {
		if round == 1000 {
			t.Fatalf("only %d presentations were accepted", len(g.accepted))
		}
		moves := []move{{onLedger: func(l *Ledger) string { return reasonOf(l.Lapse(t.Context(), g.processors, func(Attempt) {})) }}}
		if id := recent(g, g.chains, 12)[0].id; round%10 == 9 {
			moves = append(moves, move{onLedger: func(l *Ledger) string { return answerOf(l.Revoke(t.Context(), "admin", id, "", g.processors)) }})
		}
		for range 16 {
			moves = append(moves, g.move())
		}
		var wg sync.WaitGroup
		for _, l := range replicas {
			g.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
			for _, m := range moves {
				wg.Go(func() {
					if answer := m.onLedger(l); strings.Contains(strings.TrimPrefix(answer, "409 "), " ") {
						t.Errorf("round %d: an error rather than an answer: %s", round, answer)
					}
				})
			}
		}
		wg.Wait()
		g.betweenRounds()
	}
}
