package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

const mintPayment = `mandated mint open --budget "EUR 60.00" > open.txt
mandated mint close open.txt --amount "EUR 38.20" --payee my-shop > payment.txt
`

func TestSetUpCommands(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	s.ok("mandated keygen --kid bank-1 bank.jwk > bank.pub; mandated party put bank --role issuer --key bank.pub --decoys", "Key bank-1", "Decoys true")
	s.exits(2, "echo x-----BEGIN EC PRIVATE KEY----- | mandated party put bank --role issuer --x509-root -", "private key")
	s.ok("mandated party get bank --json > bank.json; mandated party put bank --file bank.json; mandated party list", "bank issuer")
	s.ok("mandated party list --limit 1", "For more, add --cursor")

	s.ok("mandated account put 'a/b c' --signer bank=ann --instrument card-9", "Account a/b c", "Subject ann", "card-9 (card)")
	s.ok(`echo '{"signers": [], "instruments": [], "limits": {"frozen": true, "per_day": {"EUR": 5000}}}' | mandated account put careful --file -`)
	s.ok("mandated account put careful --signer bank --instrument card-9", "Frozen true", "Per day EUR 50.00")
	s.exits(2, "mandated account put x --signer bank= --instrument card-9", "empty subject")
	s.exits(2, `echo '{"singers": []}' | mandated account put x --file -`, "singers")
	s.exits(2, "mandated account put x --file bank.json --signer bank --instrument c")
	s.ok("mandated account get 'a/b c'; mandated account list", "a/b c 1 1")

	made := s.ok("mandated key create --role auditor --client firm --expires-at 2100-01-01T00:00:00Z", "Expires 2100-01-01")
	id, asAuditor := s.valueOf(made, "Key"), "MANDATED_API_KEY="+s.valueOf(made, "Secret")
	s.ok("mandated key list; mandated key get "+id, id+" auditor firm")
	s.exits(1, asAuditor+" mandated party delete bank", "forbidden")
	s.ok("mandated key delete "+id+"; mandated account delete 'a/b c'; mandated party delete bank", "Deleted bank")
	s.exits(1, asAuditor+" mandated party list", "unauthorized")
	s.exits(1, "mandated party get bank --json", `"reason": "not_found"`)
	s.exits(2, "mandated party gte", "unknown command")
	s.exits(2, "mandated attempt get -x1", "put -- before")
}

func TestSteppingIn(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	s.ok(mintPayment+"mandated present payment.txt --dry-run", "It would be accepted", "Left EUR 60.00")
	held := s.ok("mandated present payment.txt --save-token token.txt; ls -l token.txt", "-rw-------")
	attempt, mandate, purchase := " -- "+s.valueOf(held, "Attempt"), " -- "+s.valueOf(held, "Mandates"), s.valueOf(held, "Transaction")
	redeem := "mandated redeem token.txt --payee my-shop --transaction-id=" + purchase
	s.ok("mandated mandate get"+mandate, "Held EUR 38.20", "Left EUR 21.80")
	s.exits(1, redeem+" --amount 'EUR 38.21'", "scope_mismatch")
	s.ok(redeem+" --amount 'EUR 38.20'", "Credential pm_sandbox")
	s.exits(1, "mandated attempt cancel"+attempt, "wrong_state")
	s.ok("mandated attempt resolve --outcome succeeded --payment-id p1 --note $'Seen\\e[2J'"+attempt, "State succeeded")
	s.ok("mandated attempt history"+attempt, "attempt.succeeded", `Seen\`)
	s.ok("mandated purchase -- shopper "+purchase, "Outcome paid", "succeeded EUR 38.20 my-shop")
	s.ok("mandated attempt list --state succeeded --from 2020-01-01 --json", `"payment_id": "p1"`)

	next := s.ok("mandated mint close open.txt --amount 'EUR 1.00' | mandated present - --save-token no/such/folder", "its token was not saved")
	s.ok("mandated attempt cancel --note Unwanted -- "+s.valueOf(next, "Attempt"), "State cancelled")
	s.ok("mandated mandate revoke"+mandate+"; mandated mandate history"+mandate, "Revoked true", "attempt.cancelled")
	s.exits(1, "mandated mint close open.txt --amount 'EUR 1.00' | mandated present --json -", `"reason": "mandate_revoked"`)
}

func TestCheckoutReceipt(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	held := s.ok(`mandated mint checkout --merchant my-shop --amount "EUR 5.00" > checkout.jwt
mandated mint close --type checkout --checkout checkout.jwt > order.txt
mandated mint close --checkout checkout.jwt > payment.txt
mandated present payment.txt --checkout-mandate order.txt`)
	s.ok("mandated mint receipt payment.txt | mandated receipt -; mandated mint receipt order.txt | mandated receipt -")
	s.ok("mandated purchase -- shopper "+s.valueOf(held, "Transaction"), "Outcome complete")
}

func TestLostReplyIsUnknown(t *testing.T) {
	s := newShell(t)
	address, _ := s.serve("--sandbox")
	service, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	key := squeeze(s.ok("cat data/sandbox/agent.key"))
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+key)
		httputil.NewSingleHostReverseProxy(service).ServeHTTP(httptest.NewRecorder(), r.WithContext(t.Context())) // also if the command has given up
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer lossy.Close()
	present := "MANDATED_API_KEY=for-the-proxy mandated present payment.txt --timeout 2s --server " + lossy.URL
	s.exits(3, mintPayment+present, "Outcome unknown", "Do not sign another mandate")
	s.exits(3, present+" --json", `"outcome": "unknown"`)
	lossy.Close() // waits for what it is passing on
	s.ok("mandated present payment.txt; mandated mandate list --account shopper", "Presented before", "EUR 0.00 EUR 38.20 EUR 21.80")
}
