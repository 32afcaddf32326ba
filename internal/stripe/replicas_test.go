package stripe_test

import (
	"context"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func together(times int, do func(i int)) {
	var all sync.WaitGroup
	for i := range times {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestReplicasSendOnceAndReadOnce(t *testing.T) {
	w := newWorld(t)
	replicas := []*servicetest.Service{w.Service, w.Replica()}
	w.stripe.Next(stripetest.ChargeThenDrop)
	together(50, func(i int) { _ = w.chargeAt(t.Context(), replicas[i%2]) }) // the one that sends gets no answer
	w.want(budget.Unknown, 1)
	w.Advance(pastAnyWait)
	together(10, func(i int) { w.resumeAt(replicas[i%2]) })
	w.want(budget.Succeeded, 1)
	w.wantCalls(stripetest.Create, 1)
	w.wantCalls(stripetest.List, 1)
}

func TestTurnTakenOverWhileItsSendHangs(t *testing.T) {
	w := newWorld(t)
	other := w.Replica()
	w.stripe.Next(stripetest.ChargeThenHang)
	ctx, giveUp := context.WithCancel(t.Context())
	hung := make(chan error)
	go func() { hung <- w.chargeAt(ctx, w.Service) }()
	w.Eventually("Stripe has charged", func() bool { return len(w.stripe.Charges()) > 0 })
	w.stripe.On(stripetest.List, stripetest.Lag)
	w.Advance(pastAnyWait)
	w.resumeAt(other)
	giveUp()
	if <-hung == nil {
		t.Error("the charge that hung gave no error")
	}
	w.want(budget.Succeeded, 1)
	w.wantExceptions()
}

func TestReplicasThatStartTogetherLoseNoKey(t *testing.T) {
	var hosts []verifier.ChargerHost
	w := newWorld(t, func(_ *stripe.Config, host *verifier.ChargerHost) { hosts = append(hosts, *host) })
	w.Replica()
	w.Replica()
	for range 2 {
		together(len(hosts), func(i int) {
			key := fixtures.NewKey(sdjwt.ES256).Public()
			for range 2 { // a restart adds nothing
				if err := hosts[i].Enrol(t.Context(), stripe.PartyID, []string{mandate.AllPayees}, key); err != nil {
					t.Error(err)
				}
			}
		})
	}
	party := servicetest.Read[api.Party](w.Admin.Get(servicetest.Path("/v1/parties", stripe.PartyID)))
	if len(party.JWKS.Keys) != 3*len(hosts) || !party.Redeems {
		t.Errorf("the party has %d keys, and redeems: %v", len(party.JWKS.Keys), party.Redeems)
	}
	if hosts[0].Enrol(t.Context(), servicetest.IssuerID, party.Payees, party.JWKS.Keys[0]) == nil {
		t.Error("the processor took an issuer's id")
	}
}

// A fuse stops one call dead, just before or just after one of the processor's statements.
// Every call to the ledger or to Stripe lies between two of those, and no state is kept in memory.
type fuse struct {
	steps int
	blow  context.CancelFunc
}

type fuseKey struct{}

type fuseTracer struct{}

func burn(ctx context.Context) (blown bool) {
	f, ok := ctx.Value(fuseKey{}).(*fuse)
	if !ok {
		return false
	}
	if f.steps--; f.steps < 0 {
		f.blow()
	}
	return f.steps < 0
}

func (fuseTracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if !burn(ctx) {
		return ctx
	}
	dead, cancel := context.WithCancel(ctx) // also for the statements that outlive their caller
	cancel()
	return dead
}

func (fuseTracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) { burn(ctx) }

func withFuses(t *testing.T) adjustment {
	return func(_ *stripe.Config, host *verifier.ChargerHost) {
		config := host.Pool.Config()
		config.ConnConfig.Tracer = fuseTracer{}
		pool, err := pgxpool.NewWithConfig(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(pool.Close)
		host.Pool = pool
	}
}

func (w *world) chargeFor(steps int) (stopped bool) {
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	f := &fuse{steps, cancel}
	_ = w.chargeAt(context.WithValue(ctx, fuseKey{}, f), w.Service) // a crash reports nothing
	return f.steps < 0
}

func TestStopAtEachStep(t *testing.T) {
	for name, c := range map[string]struct {
		act         stripetest.Act
		end         budget.State
		chargesEach int
	}{
		"paid":     {stripetest.Act{}, budget.Succeeded, 1},
		"dropped":  {stripetest.ChargeThenDrop, budget.Succeeded, 1},
		"declined": {stripetest.Decline("lost_card"), budget.Failed, 0},
		"action":   {stripetest.NeedAction, budget.Failed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withFuses(t))
			other := w.Replica()
			rounds := 0
			for stopped := true; stopped; w.holdAnother() {
				w.stripe.Next(c.act)
				stopped = w.chargeFor(rounds)
				rounds++
				w.finishAt(other)
				w.want(c.end, rounds*c.chargesEach)
			}
			if rounds < 9 || len(w.stripe.Intents()) != rounds {
				t.Errorf("%d payments made %d intents", rounds, len(w.stripe.Intents()))
			}
			w.wantExceptions()
		})
	}
}

// finishAt needs the token only if it has not been redeemed. From then on the background work is enough.
func (w *world) finishAt(replica *servicetest.Service) {
	if w.attempt().State == string(budget.Pending) {
		_ = w.chargeAt(w.t.Context(), replica) // the script may drop it
	}
	for range 2 {
		w.Advance(pastAnyWait)
		w.resumeAt(replica)
	}
}
