package faulttest

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	seed       = flag.Uint64("seed", 1, "seed of the agents' choices and the order of the faults")
	operations = flag.Int64("operations", 4000, "how many calls to make at least, not counting resends")
	faults     = flag.Int64("faults", 6, "how many faults to spread over them")
)

// gcPercent trades memory for time, in this process and in the replicas.
const gcPercent = 400

func TestNothingIsLostOrPaidTwice(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	c := startCluster(t)
	m := openMarket(t, c)
	began := time.Now()
	trade(c, m)
	m.closeBooks()
	took := time.Since(began)
	if err := context.Cause(m.ctx); err != nil {
		t.Error(err)
	}
	t.Logf("seed %d: %d operations and %d faults in %s, %.0f a second; %d sends, of which %d failed",
		*seed, m.operations.Load(), *faults, took.Round(time.Millisecond), float64(m.operations.Load())/took.Seconds(), c.sends.Load(), c.failures.Load())
	if n := c.defects.Load(); n > 0 {
		t.Errorf("%d replies had the status 500", n)
	}
	judgeBooks(t, m)
	judgeLedger(t, m, storedStates(t, c))
	for _, what := range slices.Sorted(maps.Keys(m.tally)) {
		t.Logf("%9d %s", m.tally[what], what)
	}
	c.runCheck("afterwards", "--server", "http://"+*c.replicas[0].host.Load())
}

// trade keeps the agents busy until every fault has struck and every operation is done.
func trade(c *cluster, m *market) {
	var enough atomic.Bool
	var busy sync.WaitGroup
	defer busy.Wait()
	defer enough.Store(true)
	for range agents {
		busy.Go(func() {
			for !enough.Load() && m.ctx.Err() == nil {
				m.try()
			}
		})
	}
	dice, share := rand.New(rand.NewPCG(*seed, 0)), *operations/(*faults+1)
	strikes := []strike{killReplica, stopDatabase, cutAfterCommit}
	var round []int
	var mending time.Duration
	for i := int64(0); m.waitFor(max((i+1)*share, m.operations.Load()+agents)) && i < *faults; i++ {
		if i == 0 && *citusURL != "" {
			c.distribute()
			strikes = citusStrikes
		}
		if i == min(2, *faults-1) {
			c.runCheck("during payments", "--database-url", c.databaseURL())
		}
		if len(round) == 0 {
			round = dice.Perm(len(strikes))
		}
		strike := strikes[round[0]]
		round = round[1:]
		struck := time.Now()
		strike.do(c, m, dice)
		mending += time.Since(struck)
		m.count("faults: " + strike.name)
	}
	m.waitFor(*operations)
	c.t.Logf("faults and restarts took %s", mending.Round(time.Millisecond))
}

type strike struct {
	name string
	do   func(*cluster, *market, *rand.Rand)
}

var (
	killReplica = strike{"SIGKILL of a replica", func(c *cluster, _ *market, dice *rand.Rand) {
		r := &c.replicas[dice.IntN(len(c.replicas))]
		r.kill()
		c.start(r)
	}}
	stopDatabase   = strike{"immediate stop of the database", func(c *cluster, _ *market, _ *rand.Rand) { c.crashDatabase() }}
	cutAfterCommit = strike{"connection cut after COMMIT", func(c *cluster, m *market, _ *rand.Rand) {
		select {
		case <-c.proxy.cuts:
		case <-m.ctx.Done():
		case <-time.After(time.Minute):
			c.t.Fatal("the proxy saw no COMMIT")
		}
	}}
)

// waitFor reports false if the run failed first.
func (m *market) waitFor(operations int64) bool {
	for m.operations.Load() < operations && m.ctx.Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
	return m.ctx.Err() == nil
}

func (c *cluster) runCheck(when string, args ...string) {
	began := time.Now()
	output, err := c.command(append([]string{"check"}, args...)...).CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	c.t.Logf("check %s, in %s: %s", when, time.Since(began).Round(time.Millisecond), lines[len(lines)-1])
	if err != nil {
		c.t.Errorf("check %s: %v\n%.2000s", when, err, output)
	}
}

// judgeBooks takes nothing from the service: it compares what was charged with what was signed.
func judgeBooks(t *testing.T, m *market) {
	payments, uses, spent := map[int]int{}, map[int]int{}, map[int]int64{}
	for _, c := range m.charges {
		if c.paid {
			payments[c.purchase]++
			uses[c.mandate]++
			spent[c.mandate] += c.price
		}
	}
	m.tally["purchases paid"], m.tally["mandates used"] = len(payments), len(uses)
	if len(payments) == 0 {
		t.Error("nothing was paid")
	}
	for purchase, n := range payments {
		if n > 1 {
			t.Errorf("purchase %d was paid %d times", purchase, n)
		}
	}
	for mandate, n := range uses {
		if n > maxUses || spent[mandate] > budget {
			t.Errorf("mandate %d paid %s in %d uses, and allows %s in %d", mandate, euros(spent[mandate]), n, euros(budget), maxUses)
		}
	}
}

func judgeLedger(t *testing.T, m *market, stored map[string]string) {
	for id, told := range m.told {
		if !mayFollow(told, stored[id]) {
			t.Errorf("attempt %s was acknowledged as %s, and is stored as %q", id, told, stored[id])
		}
	}
	if m.ctx.Err() != nil {
		return // a run that was cut short leaves charges unreported
	}
	for _, c := range m.charges {
		if stored[c.attemptID] != c.state() {
			t.Errorf("the charge for attempt %s has %s, and it is stored as %q", c.attemptID, c.state(), stored[c.attemptID])
		}
	}
	for _, state := range stored {
		m.tally["attempts: "+state]++
	}
	if n := m.tally["attempts: succeeded"] + m.tally["attempts: failed"] + m.tally["attempts: submitted"] + m.tally["attempts: unknown"]; n != len(m.charges) {
		t.Errorf("%d attempts were redeemed, and the processor made %d charges", n, len(m.charges))
	}
}

func storedStates(t *testing.T, c *cluster) map[string]string {
	conn := must(pgx.Connect(t.Context(), c.directURL))(t)
	defer conn.Close(t.Context())
	states := map[string]string{}
	var id, state string
	rows := must(conn.Query(t.Context(), `SELECT id, state FROM attempts`))(t)
	must(pgx.ForEachRow(rows, []any{&id, &state}, func() error { states[id] = state; return nil }))(t)
	return states
}
