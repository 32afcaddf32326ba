package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/fixtures"
)

func TestReconcile(t *testing.T) {
	s := newShell(t)
	address, stop := s.serve("--sandbox")
	held := s.ok(mintPayment + "mandated present payment.txt --save-token token.txt")
	s.ok("mandated redeem token.txt --payee my-shop --amount 'EUR 38.20' --transaction-id=" + s.valueOf(held, "Transaction"))
	s.ok("printf 'Order;Payment ID;Amount;Currency;Status\\n%s;p1;38,20;EUR;booked\\n' '" + s.valueOf(held, "Attempt") + "' > day.csv")
	bare := "mandated reconcile --processor " + fixtures.ProcessorID + " --from 2020-01-01 --to 2100-01-01 --column reference=order "
	reconcile := bare + "--unit major --status booked=succeeded "

	s.exits(2, bare+"day.csv", "unit")
	s.exits(2, bare+"day.csv --unit major --apply", `day.csv: line 2: the status "booked" is unknown`)
	s.exits(2, reconcile+"day.csv --to 2020-01-01", "is not after")
	s.exits(2, reconcile+"day.csv --processor nobody", `"nobody"`)
	s.exits(1, reconcile+"day.csv", "So far: 1 rows", "2 resolvable", "differences 1")
	s.ok(reconcile+"day.csv --apply", "from submitted to succeeded", "resolved 1, differences 0")
	s.ok(reconcile+"- --apply < day.csv", "agreed 1, resolved 0")

	s.ok(`printf '\033[2J\xe2\x80\xae;;1;EUR;paid\nx;;1;EUR;paid\n' >> day.csv`)
	text, asJSON := s.exits(1, reconcile+"day.csv", "3 missing_in_ledger"), s.exits(1, reconcile+"day.csv --json 2> /dev/null", `"differences":2`)
	if strings.ContainsAny(text+asJSON, "\x1b\u202e") || !jsontext.Value(asJSON).IsValid() {
		t.Errorf("the reports are %q and %q", text, asJSON)
	}
	stop(syscall.SIGTERM)
	s.exits(3, "MANDATED_API_KEY=any "+reconcile+"day.csv --timeout 200ms --server "+address, "did not finish")
}
