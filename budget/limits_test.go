package budget

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

func (w *world) limit(limits Limits) {
	w.t.Helper()
	_, err := w.EditLimits(w.t.Context(), "admin", "alice", func(Limits) Limits { return limits })
	w.check(err)
}

func euros(minor int64) map[string]int64 { return map[string]int64{"EUR": minor} }

func inDollars(p *Presentation) { p.Assessment.Payment.Amount.Currency = "USD" }

func TestCapsRefuseOtherCurrencies(t *testing.T) {
	w := newWorld(t)
	for _, limits := range []Limits{{PerPayment: euros(500)}, {PerDay: euros(500)}} {
		w.limit(limits)
		w.present(w.payment(501), "limit_exceeded")
		w.present(w.payment(1).with(inDollars), "limit_exceeded")
		w.present(w.payment(500).with(dryRun), ok)
		w.present(w.payment(501).with(from("bob")), ok)
	}
	w.limit(Limits{PerPayment: map[string]int64{}})
	w.present(w.payment(1), "limit_exceeded")
	w.present(w.payment(11, w.budget(10)), "budget_exceeded") // the mandate's counters come first
}

func TestDayRollsAndCountsWhatCameBeforeTheLimit(t *testing.T) {
	w := newWorld(t)
	w.attemptIn(Succeeded, w.payment(600))
	w.wait(time.Hour)
	w.limit(Limits{PerDay: euros(1000)})
	w.hold(400)
	refusal := w.present(w.payment(1), "limit_exceeded")
	w.equal("retry_at", refusal.Attempt.Ending.RetryAt, w.time().Add(day))

	w.waitTill(start.Add(day - time.Microsecond))
	w.present(w.payment(1), "limit_exceeded")
	w.waitTill(start.Add(day))
	w.present(w.payment(601), "limit_exceeded")
	w.hold(600)
}

// The model sums every attempt afresh. The operations share batches, where the database lags behind the book.
func TestRollingLimitsAgreeWithAPlainSum(t *testing.T) {
	const perDay, count, window = 1000, 6, 5 * time.Hour
	w, random := newWorld(t), rand.New(rand.NewPCG(4, 2))
	limits := Limits{PerDay: euros(perDay), Attempts: Velocity{count, int64(window.Seconds())}}
	w.limit(limits)
	type use struct {
		reference string
		at        time.Time
		amount    int64
		live      bool
		settled   bool
	}
	var uses []*use
	verdicts := map[string]int{}
	for range 120 {
		var operations []func()
		for range 1 + random.IntN(5) {
			switch n := random.IntN(10); {
			case n == 0:
				operations = append(operations, func() { w.limit(limits) })
			case n < 4 && len(uses) > 0:
				u, outcome := uses[max(0, len(uses)-1-random.IntN(12))], paid("pay")
				if !u.settled && random.IntN(2) == 0 {
					outcome = declined
				}
				u.live, u.settled = outcome.Success, outcome.Success // a success after a decline is a late one
				operations = append(operations, func() {
					if _, err := w.Settle(t.Context(), w.receipt(u.reference, "psp", outcome)); err != nil {
						t.Error(err)
					}
				})
			default:
				p, want := w.payment(1+random.Int64N(200)), ok
				total, holds := p.Assessment.Payment.Amount.Minor, 1
				for _, u := range uses {
					if u.live && w.time().Sub(u.at) < day {
						total += u.amount
					}
					if w.time().Sub(u.at) < window {
						holds++
					}
				}
				if total > perDay || holds > count {
					want = "limit_exceeded"
				} else {
					uses = append(uses, &use{p.Assessment.References.SDHash, w.time(), p.Assessment.Payment.Amount.Minor, true, false})
				}
				verdicts[want]++
				operations = append(operations, func() {
					if got := verdict(w.Reserve(t.Context(), p)); got != want {
						t.Errorf("with a total of %d in %d holds: got %s, want %s", total, holds, got, want)
					}
				})
			}
		}
		w.together(operations...)
		w.wait(time.Duration(random.IntN(5)) * time.Hour)
	}
	if verdicts[ok] < 30 || verdicts["limit_exceeded"] < 30 {
		t.Errorf("the run was one-sided: %d accepted, %d refused", verdicts[ok], verdicts["limit_exceeded"])
	}
}

func TestFreezeIsAPauseForOneAccount(t *testing.T) {
	w := newWorld(t)
	p := w.payment(100)
	waiting, charging := w.present(p, ok), w.attemptIn(Submitted, w.payment(100))
	w.limit(Limits{Frozen: true})
	w.leavesNoTrace(func() {
		w.present(w.payment(100), ErrFrozen.Error())
		w.redeem(waiting, "psp", ErrFrozen.Error())
		w.equal("a broken chain", reasonOf(w.MayRefuse(t.Context(), "alice", mandate.Identity{})), ErrFrozen.Error())
		w.present(p, ok)
		w.redeem(charging, "psp", ok)
	})
	w.present(w.payment(100).with(from("bob")), ok)
	w.limit(Limits{})
	w.redeem(waiting, "psp", ok)
}

func TestWindowsKeepUpFarBelowTheirLimit(t *testing.T) {
	w := newWorld(t)
	w.limit(Limits{Attempts: Velocity{Count: 1 << 40, Window: 3600}})
	for range 6 {
		batch := make([]Presentation, maxLag+1)
		for i := range batch {
			batch[i] = w.payment(1)
		}
		w.presentTogether(batch...)
		w.wait(40 * time.Minute)
	}
	account, err := w.Account(t.Context(), "alice")
	w.check(err)
	w.equal("attempts in the window", account.Usage.Held.Totals[""], int64(2*(maxLag+1)))
}
