package budget

import (
	"cmp"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

const day = 24 * time.Hour

// Limits are the operator's bounds on an account, whatever its mandates allow.
type Limits struct {
	Frozen bool `json:"frozen,omitzero"`
	// PerPayment and PerDay map a currency to minor units. One that is not nil refuses every other currency.
	PerPayment      map[string]int64 `json:"per_payment,omitzero"`
	PerDay          map[string]int64 `json:"per_day,omitzero"`
	Attempts        Velocity         `json:"attempts,omitzero"`
	ReviewNewPayees bool             `json:"review_new_payees,omitzero"`
}

// Velocity caps the attempts that get a hold within a rolling window. The zero value is no cap.
type Velocity struct {
	Count  int64 `json:"count"`
	Window int64 `json:"window_seconds"`
}

func (v Velocity) span() time.Duration { return time.Duration(v.Window) * time.Second }

// Usage is what an account has used of its limits. Each part is kept only while its limit is set.
type Usage struct {
	Spent *Window `json:"spent,omitzero"` // for PerDay
	Held  *Window `json:"held,omitzero"`  // for Attempts
}

// A Window is a running total of the attempts made after From. It may start too early, and
// so count too much: it is moved up when it would refuse a payment, and after every maxLag attempts.
// Each attempt leaves it once, so the cost does not grow with the account's history.
type Window struct {
	From   time.Time `json:"from"`
	Newest time.Time `json:"newest,omitzero"`
	Lag    int       `json:"lag,omitzero"` // attempts that came since it was moved
	// Totals is minor units by currency for Spent, and a count under "" for Held.
	Totals map[string]int64 `json:"totals"`
}

const maxLag = 100

// A measure says what an attempt in a state adds to a window, and under which total.
type measure func(state State, amount mandate.Amount, count int64) (string, int64)

func moneyOf(state State, amount mandate.Amount, _ int64) (string, int64) {
	if !state.Live() {
		return amount.Currency, 0
	}
	return amount.Currency, amount.Minor
}

func holdsOf(state State, _ mandate.Amount, count int64) (string, int64) {
	if state == Refused || state == "" {
		return "", 0
	}
	return "", count
}

// follow keeps a window in step with an attempt's change of state.
func (w *Window) follow(by measure, a *Attempt, to State) {
	if w == nil || !a.CreatedAt.After(w.From) {
		return
	}
	total, before := by(a.State, a.Amount, 1)
	_, after := by(to, a.Amount, 1)
	w.Totals[total] += after - before
	if after > before {
		w.Lag++
		if a.CreatedAt.After(w.Newest) {
			w.Newest = a.CreatedAt
		}
	}
}

// A tally is the attempts of one state and currency.
type tally struct {
	state  State
	amount mandate.Amount
	count  int64
}

// endOfTime is later than any attempt, whatever a replica's clock says.
var endOfTime = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// count adds to a window the attempts made after from and up to until, or with a sign of -1 takes them off.
func (b *book) count(w *Window, by measure, account string, from, until time.Time, sign int64) {
	inBook := b.byAccount[account]
	tallies := b.tally(account, from, until, column(inBook, func(a *Attempt) string { return a.ID }))
	for _, a := range inBook { // the database has not heard of their changes yet
		if a.CreatedAt.After(from) && !a.CreatedAt.After(until) {
			tallies = append(tallies, tally{a.State, a.Amount, 1})
		}
	}
	for _, t := range tallies {
		if total, n := by(t.state, t.amount, t.count); n != 0 {
			w.Totals[total] += sign * n
		}
	}
}

// usageUnder starts the windows of new limits, so that what came before them counts too.
func (b *book) usageUnder(account *Account, limits Limits) (usage Usage) {
	if limits.PerDay != nil {
		if usage.Spent = account.Usage.Spent; usage.Spent == nil {
			usage.Spent = b.startWindow(account, moneyOf, day)
		}
	}
	if limits.Attempts != (Velocity{}) {
		if usage.Held = account.Usage.Held; usage.Held == nil || usage.Held.From.After(b.now.Add(-limits.Attempts.span())) {
			usage.Held = b.startWindow(account, holdsOf, limits.Attempts.span())
		}
	}
	return usage
}

func (b *book) startWindow(account *Account, by measure, span time.Duration) *Window {
	w := &Window{From: b.now.Add(-span), Newest: b.now, Totals: map[string]int64{}}
	b.count(w, by, account.ID, w.From, endOfTime, 1)
	return w
}

// room is what a window has left under a limit.
func (b *book) room(account *Account, w *Window, by measure, span time.Duration, total string, limit, needed int64) int64 {
	from := b.now.Add(-span)
	switch {
	case !from.After(w.From):
		return limit - w.Totals[total]
	case from.After(w.Newest.Add(mandate.Leeway)): // all has left it, even by another replica's clock
		clear(w.Totals)
	case w.Lag >= maxLag || limit-w.Totals[total] < needed:
		b.count(w, by, account.ID, w.From, from, -1)
	default:
		return limit - w.Totals[total]
	}
	w.From, w.Lag = from, 0
	b.accounts.touch(account.ID)
	return limit - w.Totals[total]
}

// checkLimits also says by when a rolling limit will have room, if waiting would help.
func (b *book) checkLimits(a *Attempt) (*mandate.Refusal, time.Time) {
	account := b.account(a.Account)
	limits, usage, pay := &account.Settings.Limits, account.Usage, a.Amount
	if refusal := cmp.Or(checkCap("per_payment", limits.PerPayment, pay), checkCap("per_day", limits.PerDay, pay)); refusal != nil {
		return refusal, time.Time{}
	}
	if w := usage.Spent; w != nil {
		if left := b.room(account, w, moneyOf, day, pay.Currency, limits.PerDay[pay.Currency], pay.Minor); left < pay.Minor {
			return mandate.Refuse(mandate.LimitExceeded, "the payment is %s, and %s remains of the account's per_day limit",
				pay, mandate.Amount{Minor: max(0, left), Currency: pay.Currency}), w.Newest.Add(day)
		}
	}
	if w, v := usage.Held, limits.Attempts; w != nil && b.room(account, w, holdsOf, v.span(), "", v.Count, 1) < 1 {
		return mandate.Refuse(mandate.LimitExceeded, "the account's limit of %d attempts in %s is used up", v.Count, v.span()), w.Newest.Add(v.span())
	}
	return nil, time.Time{}
}

func checkCap(name string, caps map[string]int64, pay mandate.Amount) *mandate.Refusal {
	limit, listed := caps[pay.Currency]
	switch {
	case caps == nil:
		return nil
	case !listed:
		return mandate.Refuse(mandate.LimitExceeded, "the account's %s limit does not list %s", name, pay.Currency)
	case pay.Minor > limit:
		return mandate.Refuse(mandate.LimitExceeded, "the payment is %s, and the account's %s limit is %s",
			pay, name, mandate.Amount{Minor: limit, Currency: pay.Currency})
	}
	return nil
}
