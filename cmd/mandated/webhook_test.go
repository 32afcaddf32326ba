package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWebhookCommands(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	s := newShell(t)
	s.serve("--sandbox")
	s.ok("mandated webhook put books --type 'attempt.*' --url "+receiver.URL, "Secret whsec_")
	s.exits(1, "mandated webhook put books --type paid --url "+receiver.URL, "attempt.succeeded")
	s.exits(2, "mandated webhook put books")
	s.ok("mandated webhook get books; mandated webhook list", "Types attempt.*", "books "+receiver.URL)
	s.ok(mintPayment + "mandated present payment.txt")
	s.ok("for try in $(seq 200); do mandated webhook failures books --state failing | grep msg_ && break; sleep 0.05; done",
		"attempt.pending failing", "the receiver answered 404")
	s.ok("mandated webhook retry books; mandated webhook delete books", "Retried 1", "Deleted books")
}
