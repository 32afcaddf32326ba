package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/sandbox"
)

func TestAgentOverStdio(t *testing.T) {
	s := newShell(t)
	s.serve("--sandbox")
	s.ok(`mandated mint open --type checkout --item groceries > order.txt
mandated mint open --budget "EUR 60.00" --open-checkout-mandate order.txt > open.txt`)

	prompts := make(chan string, 1)
	user := &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, prompt *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		prompts <- prompt.Params.Message
		return agenttools.Agreed(), nil
	}}
	// The client fails at the first line of output that is not MCP.
	agent := &mcp.CommandTransport{Command: s.command("exec mandated agent --mandate open.txt --checkout-mandate order.txt"), TerminateDuration: time.Minute}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, user).Connect(t.Context(), agent, nil)
	if err != nil {
		t.Fatal(err)
	}
	call := func(tool string, arguments any) agenttools.Result {
		result, err := agenttools.Call(t.Context(), session, tool, arguments)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}

	if dear := call(agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: sandbox.ShopID, CartID: "cart-3"}); dear.Reason != "budget_exceeded" {
		t.Errorf("got %+v; want it refused", dear)
	}
	quote := call(agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: sandbox.ShopID, CartID: sandbox.ShopCart})
	paid := call(agenttools.PayQuote, agenttools.PayArguments{QuoteID: quote.QuoteID})
	for giveUp := time.Now().Add(30 * time.Second); paid.Status != "succeeded" && time.Now().Before(giveUp); time.Sleep(50 * time.Millisecond) {
		paid = call(agenttools.PaymentStatus, agenttools.StatusArguments{PaymentID: paid.PaymentID})
	}
	if paid.Status != "succeeded" || paid.OrderID == "" || len(prompts) == 0 || !strings.HasPrefix(<-prompts, `Pay EUR 38.20 to "Grocer A"`) {
		t.Errorf("got %+v and then %+v; want it confirmed, paid and ordered", quote, paid)
	}
	if err := session.Close(); err != nil {
		t.Errorf("at the end of its input, the agent ended with %v", err)
	}
}

func TestAgentMisuse(t *testing.T) {
	s := newShell(t)
	s.ok(`mandated keygen wallet.jwk; mandated keygen agent.jwk > agent.pub
mandated mint open --key wallet.jwk --agent agent.pub --budget "EUR 60.00" > open.txt`)
	const agent = "MANDATED_API_KEY=unused mandated agent "
	s.exits(2, agent+"--agent-key agent.jwk --account a", "--mandate is required")
	s.exits(2, agent+"--mandate open.txt --account a", "--agent-key is required")
	s.exits(2, agent+"--mandate open.txt --agent-key agent.jwk", "--account is required")
	s.exits(2, agent+"--mandate - --agent-key agent.jwk --account a", "standard input carries MCP")
	s.exits(2, agent+"--mandate open.txt --agent-key wallet.jwk --account a", "the signing key has")
	s.exits(2, agent+"--mandate open.txt --unattended --no-prompt-below 'EUR 5.00'", "no-prompt-below unattended")
}
