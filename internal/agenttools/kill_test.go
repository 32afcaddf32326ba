package agenttools_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// Steps at which the test does the killing.
const (
	atThePrompt    = "at the prompt"
	whileChargeOut = "while the charge is out"
)

func atEachStep(t *testing.T, steps map[string]child, test func(*testing.T, *world, child)) {
	t.Parallel()
	for name, step := range steps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t), step)
		})
	}
}

func TestKillTheAgent(t *testing.T) {
	atEachStep(t, map[string]child{
		"before the quote":        {Step: "POST /v1/quotes"},
		"after the quote":         {Step: "POST /v1/quotes", After: true},
		"after the dry run":       {Step: "/presentations", After: true},
		"after reading the quote": {Step: "GET /v1/quotes/", After: true},
		atThePrompt:               {Step: atThePrompt},
		"after signing":           {Step: "/pay"},
		whileChargeOut:            {Step: whileChargeOut},
		"before its result":       {Step: "/pay", After: true},
	}, func(t *testing.T, w *world, agent child) {
		agent.ServiceURL, agent.APIKey = w.URL, w.Agent.Key
		agent.AgentKey, agent.Mandate = string(must(json.Marshal(w.Cast.Agent.Key))), w.tools.Signer.Mandate
		process := w.command(agent)
		doomed := w.chatOver(&mcp.CommandTransport{Command: process}, func(context.Context) *mcp.ElicitResult {
			if agent.Step == atThePrompt {
				_ = process.Process.Kill()
			}
			return agenttools.Agreed()
		}, mcp.ClientOptions{})

		var quote agenttools.Result
		w.during(process, agent, func() {
			quote, _ = agenttools.Call(t.Context(), doomed.ClientSession, agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: aurora.ID, CartID: room})
			_, _ = agenttools.Call(t.Context(), doomed.ClientSession, agenttools.PayQuote, agenttools.PayArguments{QuoteID: quote.QuoteID})
		})
		_ = doomed.Close() // which waits for the process
		expectKilled(t, process)

		c := w.chat(agrees)
		if quote.QuoteID == "" {
			quote.QuoteID = c.quoteRoom()
		}
		w.expectPaidOnce(c, c.pay(quote.QuoteID))
	})
}

func TestKillTheService(t *testing.T) {
	atEachStep(t, map[string]child{
		"before the claim":     {Step: "UPDATE quotes SET claim"},
		"after the claim":      {Step: "UPDATE quotes SET claim", After: true},
		"after the hold":       {Step: "UPDATE quotes SET token"},
		"after the token":      {Step: "UPDATE quotes SET token", After: true},
		"before redeeming":     {Step: "INSERT INTO stripe_charges", After: true},
		"after redeeming":      {Step: "unanswered = unanswered + 1"},
		"just before the send": {Step: "unanswered = unanswered + 1", After: true},
		whileChargeOut:         {Step: whileChargeOut},
		"after the receipt":    {Step: "UPDATE stripe_charges SET due_at = NULL"},
		"before its reply":     {Step: "UPDATE quotes SET leased_until = 'epoch'"},
	}, func(t *testing.T, w *world, service child) {
		c := w.chat(agrees)
		id := c.quoteRoom()
		w.Database.Cut() // so that the world's own replica leaves the work to the child
		process, url := w.startService(service)
		w.tools.Service = must(client.New(client.Config{URL: url, Key: w.Agent.Key, Transport: transport(noResend)}))
		doomed := w.chat(agrees)
		var first outcome
		w.during(process, service, func() { first = doomed.pay(id) })
		w.Eventually("the service has died", func() bool { return doomed.status(id).Reason == "service_unavailable" })
		_ = process.Wait() // its state is checked next
		expectKilled(t, process)
		if first.PaymentID != id || !slices.Contains([]string{"unknown", "pending", "succeeded"}, first.Status) {
			t.Fatalf("the call that was cut off got %+v", first.Result)
		}

		w.Database.Mend()
		w.Eventually("the dead replica's lease has run out", func() bool {
			_, err := w.Database.Pool.Exec(t.Context(), `UPDATE quotes SET leased_until = 'epoch', due_at = 'epoch' WHERE due_at IS NOT NULL`)
			return err == nil
		})
		w.expectPaidOnce(c, c.pay(id))
	})
}

func (w *world) startService(service child) (process *exec.Cmd, url string) {
	service.DatabaseURL, service.StripeURL = w.Database.URL, w.stripe.URL
	process = w.command(service)
	out := must(process.StdoutPipe())
	if err := process.Start(); err != nil {
		w.t.Fatal(err)
	}
	if _, err := fmt.Fscanln(out, &url); err != nil {
		w.t.Fatalf("the service did not start: %v", err)
	}
	return process, url
}

// noResend spares a test the client's minute of resending to a dead service.
func noResend(r *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return &http.Response{StatusCode: http.StatusBadGateway, Header: http.Header{"Retry-After": {"3600"}}, Body: http.NoBody}, nil
	}
	return reply, nil
}

// during runs calls. If the step is whileChargeOut, it kills the process once the stand-in has charged and not answered.
func (w *world) during(process *exec.Cmd, c child, calls func()) {
	if c.Step != whileChargeOut {
		calls()
		return
	}
	w.stripe.Next(stripetest.ChargeThenHang)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(calls)
	w.Eventually("the card is charged", func() bool { return len(w.stripe.Charges()) > 0 })
	_ = process.Process.Kill()
}

func expectKilled(t *testing.T, process *exec.Cmd) {
	t.Helper()
	if process.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		t.Fatalf("the process never reached the step: %v", process.ProcessState)
	}
}
