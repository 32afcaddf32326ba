package main

import "testing"

// presentBriefly does not sit out a 503. It asks again if the machine was too slow to give one in time.
const presentBriefly = `for _ in $(seq 30); do status=0; mandated present payment.txt --timeout 1s || status=$?; [ $status = 3 ] || break; done; exit $status`

func TestLimitCommands(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	s.ok(`mandated account limit shopper --per-day "EUR 40.00" --attempts 3/10m`)
	s.ok("mandated account freeze shopper; mandated account limit shopper --review-new-payees",
		"Frozen true Per day EUR 40.00 Attempts 3 in 600 s New payees need review")
	s.exits(2, "mandated account limit shopper --attempts 3", "such as 3/10m")
	s.exits(1, mintPayment+presentBriefly, "the account is frozen")
	s.ok("mandated account unfreeze shopper; mandated pause", "Paused true")
	s.exits(1, presentBriefly, "payments are paused")

	attempt := s.valueOf(s.ok("mandated resume; mandated present payment.txt", "State review"), "Attempt")
	s.exits(1, `mandated mint close open.txt --amount "EUR 1.81" | mandated present -`, "limit_exceeded")
	s.ok("mandated attempt approve "+attempt, "State pending")
	s.exits(1, "mandated attempt deny "+attempt, "wrong_state")
	s.ok(`mandated account limit shopper --clear; mandated mint close open.txt --amount "EUR 1.81" | mandated present -`, "State pending")
}

func TestRefundAndExceptionCommands(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	s.ok(mintPayment + "mandated present payment.txt; mandated mint receipt payment.txt --payment-id p1 | mandated receipt -")
	s.ok(`mandated refund p1 --id r1 --amount "EUR 12.00"`, "Refund EUR 12.00 (r1)")
	s.exits(1, `mandated refund p1 --id r2 --amount "EUR 26.21"`, "refund_too_large")

	s.ok("mandated mint receipt payment.txt --payment-id p2 | mandated receipt -; mandated exception list", "double_charge true")
	s.ok(`mandated exception close --note Refunded "$(mandated exception list | awk 'NR == 2 {print $1}')"`, "double_charge false")
	s.ok("! mandated exception list | grep double_charge; mandated exception list --all", "double_charge false")
}
