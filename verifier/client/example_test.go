package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// An agent tells the outcomes of a presentation apart. Here a gateway loses every reply.
func Example() {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusGatewayTimeout)
	}))
	agent, err := client.New(client.Config{URL: gateway.URL, Key: "the agent's key", Timeout: 300 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	defer gateway.Close()

	cast := fixtures.NewCast(time.Now)
	open := cast.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")))
	closed := cast.Agent.Close(open, cast.Merchant.Bill(fixtures.EUR("38.20")))

	decision, err := agent.Present(context.Background(), api.Presentation{PaymentMandate: closed})
	if _, unknown := errors.AsType[*client.UnknownOutcomeError](err); unknown {
		fmt.Println("money may be held: present the same mandate again later")
	} else if problem, answered := errors.AsType[*api.Problem](err); answered {
		fmt.Println("not accepted:", problem.Reason, problem.Advice)
	} else if err != nil {
		fmt.Println("not sent:", err)
	} else {
		fmt.Println("accepted:", decision.Attempt.NextAction)
	}
	// Output: money may be held: present the same mandate again later
}
