package budget

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func (w *world) differences() (found []Difference) {
	if _, err := Check(context.Background(), w.pool, func(d Difference) { found = append(found, d) }, func(Progress) {}); err != nil {
		w.t.Error(err)
	}
	return found
}

// trade leaves a refunded payment, two holds and a use of a weekly mandate, under rolling limits.
func (w *world) trade() {
	ctx := w.t.Context()
	_, err := w.EditLimits(ctx, "admin", "alice", func(Limits) Limits {
		return Limits{PerDay: map[string]int64{"EUR": 1000}, Attempts: Velocity{Count: 10, Window: 60}}
	})
	w.check(err)
	shared := open{"shared", mandate.Terms{Budget: upTo(100), MaxUses: new(int64(5))}}
	weekly := open{"weekly", mandate.Terms{Frequency: mandate.Weekly}}
	var paid Decision
	for _, p := range []Presentation{w.payment(5, weekly), w.payment(10, shared), w.payment(20, shared), w.payment(30, shared)} {
		paid, err = w.Reserve(ctx, p)
		w.check(err)
	}
	_, err = w.Settle(ctx, Report{
		Reference: paid.Attempt.References.SDHash, Signers: []mandate.Reliance{{Party: "psp"}}, Processors: w.processors,
		Outcome: Outcome{Success: true, PaymentID: "pay-1"},
	})
	w.check(err)
	_, err = w.RecordRefund(ctx, "admin", paid.Attempt.Key, "re-1", mandate.Amount{Minor: 7, Currency: "EUR"}, "")
	w.check(err)
}

func TestCheckFindsEachCorruption(t *testing.T) {
	const shared, paid = ` WHERE id = 'shared'`, ` WHERE amount = 30`
	set := func(table, column, path, value string) string {
		return `UPDATE ` + table + ` SET ` + column + ` = jsonb_set(` + column + `::jsonb, '{` + path + `}', '` + value + `')::json`
	}
	for _, c := range []struct{ subject, field, stored, expected, sql string }{
		{"mandate", "settled", "31", "30", `UPDATE mandates SET settled = 31` + shared},
		{"mandate", "reserved", "0", "30", `UPDATE mandates SET reserved = 0` + shared},
		{"mandate", "uses", "2", "3", `UPDATE mandates SET uses = 2` + shared},
		{"mandate", "late_settled", "1", "0", `UPDATE mandates SET late_settled = 1` + shared},
		{"mandate", "late_uses", "1", "0", `UPDATE mandates SET late_uses = 1` + shared},
		{"mandate", "uses", "none", "3", `DELETE FROM mandates` + shared},
		{"mandate", "terms.budget", "900", "100", set("mandates", "details", "terms,budget,max", "900") + shared},
		{"mandate", "terms.max_uses", "9", "5", set("mandates", "details", "terms,max_uses", "9") + shared},
		{"mandate", "money allowed", "60", "at most 50", `UPDATE mandates SET budget_max = 50, reserved = 0` + shared},
		{"mandate", "uses allowed", "3", "at most 2", `UPDATE mandates SET max_uses = 2, uses = 2` + shared},
		{"mandate", "used_at", "{}", `{"2027-01-04 09:00:00+00"}`, set("mandates", "details", "used_at", "[]") + ` WHERE id = 'weekly'`},
		{"account", "last_seq", "2", "1", `UPDATE accounts SET last_seq = 2 WHERE account = 'bob'`},
		{"account", "last_seq", "none", "1", `DELETE FROM accounts WHERE account = 'bob'`},
		{"account", "first event", "2", "1", `DELETE FROM events WHERE seq = 1`},
		{"account", "number of events", "7", "8", `DELETE FROM events WHERE seq = 3`},
		{"account", "settings_seq", "1", "2", `UPDATE accounts SET settings_seq = 1`},
		{"account", "unknown", "1", "0", `UPDATE accounts SET unknown = 1`},
		{"account", "has a spent window", "false", "true", `UPDATE accounts SET usage = NULL`},
		{"account", "has a held window", "false", "true", `UPDATE accounts SET usage = NULL`},
		{"spent window EUR", "total", "1", "65", set("accounts", "usage", "spent,totals,EUR", "1")},
		{"held window", "total", "0", "4", set("accounts", "usage", "held,totals", "{}")},
		{"payee shop", "paid", "none", "true", `DELETE FROM payees`},
		{"payee stranger", "paid", "false", "none", `INSERT INTO payees VALUES ('alice', 'stranger', false)`},
		{"attempt", "amount", "none", "7", set("attempts", "details", "refunds", "[]") + paid},
		{"attempt", "all refunds", "31", "at most 30", set("attempts", "details", "refunds,0,amount", "31") + paid},
		{"purchase one", "live attempts", "4", "at most 1", `DROP INDEX attempts_one_live_per_purchase; UPDATE attempts SET transaction_id = 'one'`},
		{"cart one", "live attempts", "4", "at most 1", `DROP INDEX attempts_one_live_per_cart; UPDATE attempts SET cart = 'one'`},
		{"attempt", "state", "failed", "succeeded", `UPDATE attempts SET state = 'failed'` + paid},
		{"attempt", "state", "none", "succeeded", `DELETE FROM attempts` + paid},
		{"attempt", "amount", "30 USD", "30 EUR", `UPDATE attempts SET currency = 'USD'` + paid},
		{"attempt", "seq", "1", "6", `UPDATE attempts SET seq = 1` + paid},
		{"attempt", "late", "true", "false", `UPDATE attempts SET late = true` + paid},
		{"attempt", "payment_id", "other", "pay-1", `UPDATE attempts SET payment_id = 'other'` + paid},
		{"attempt", "mandate_ids", "{}", "{shared}", `UPDATE attempts SET mandate_ids = '{}'` + paid},
		{"event 5", "settled", "1", "0", set("events", "data", "counters,0,settled", "1")},
		{"event 5", "reserved", "1", "30", set("events", "data", "counters,0,reserved", "1")},
		{"event 5", "uses", "none", "2", set("events", "data", "counters", "[]")},
		{"event 5", "max", "1", "100", set("events", "data", "counters,0,max", "1")},
		{"event 5", "max_uses", "1", "5", set("events", "data", "counters,0,max_uses", "1")},
		{"event 5", "money allowed", "110", "at most 100", set("events", "data", "amount,amount", "90") + ` WHERE seq = 4`},
		{"event 6", "uses allowed", "3", "at most 2", `UPDATE mandates SET max_uses = 2, uses = 2` + shared},
	} {
		t.Run(c.subject+" "+c.field, func(t *testing.T) {
			w := unauditedWorld(t)
			w.trade()
			w.script(c.sql)
			if found := w.differences(); !slices.ContainsFunc(found, func(d Difference) bool {
				return strings.HasPrefix(d.Subject, c.subject) && d.Field == c.field && d.Stored == c.stored && d.Expected == c.expected
			}) {
				t.Errorf("want %q in place of %q, and found only %q", c.stored, c.expected, found)
			}
		})
	}
}

func TestCheckPassesASoundLedger(t *testing.T) {
	w := newWorld(t)
	w.trade()
	w.equal("differences", w.differences(), []Difference{})
}

func TestCheckSeesEachAccountOnceAcrossGroups(t *testing.T) {
	w := unauditedWorld(t)
	const accounts = 2*groupAccounts + 1
	_, err := w.pool.Exec(t.Context(), `INSERT INTO accounts (account, last_seq, unknown) SELECT 'n' || i, 0, 1 FROM generate_series(1, $1) i`, accounts)
	w.check(err)
	groups, seen := 0, map[string]none{}
	end, err := Check(t.Context(), w.pool, func(d Difference) { seen[d.Account] = none{} }, func(Progress) { groups++ })
	w.check(err)
	w.equal("groups and accounts named", []int{groups, len(seen)}, []int{3, accounts})
	w.equal("the end", end, Progress{Accounts: accounts + 2, Events: 2, TotalEvents: 2, Differences: accounts})
}
