package agenttools_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/mandate"
)

func TestOnlyAYesPays(t *testing.T) {
	inEachProtocol(t, func(_ *testing.T, w *world) {
		id := w.chat(nil).quoteRoom()
		for _, no := range []mcp.ElicitResult{
			{Action: "decline"},
			{Action: "decline", Content: map[string]any{"pay": true}},
			{Action: "accept"},
			{Action: "accept", Content: map[string]any{"pay": false}},
		} {
			w.chat(answers(no)).pay(id).is("not_confirmed", "declined_by_user")
		}
		w.chat(answers(mcp.ElicitResult{Action: "cancel"})).pay(id).is("not_confirmed", "unanswered")
		w.expectCharges(0)

		c := w.chat(answers(mcp.ElicitResult{Action: "accept", Content: map[string]any{"pay": true, "amount": 500000, "payee": "x"}}))
		w.expectPaidOnce(c, c.pay(id))
	})
}

func TestAClientThatCannotAskDoesNotPay(t *testing.T) {
	inEachProtocol(t, func(_ *testing.T, w *world) {
		mute := w.chat(nil)
		id := mute.quoteRoom()
		mute.pay(id).is("not_confirmed", "cannot_ask")
		onlyLinks := mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}}}
		w.chatOver(w.serve(), agrees, onlyLinks).pay(id).is("not_confirmed", "cannot_ask")
		w.expectCharges(0)

		c := w.chat(agrees)
		w.expectPaidOnce(c, c.pay(id))
		mute.pay(id).is("succeeded", "")
	})
}

func TestALateYesDoesNotPay(t *testing.T) {
	inEachProtocol(t, func(_ *testing.T, w *world) {
		c := w.chat(func(context.Context) *mcp.ElicitResult {
			w.Clock.Advance(agenttools.DefaultPromptTimeout)
			return agenttools.Agreed()
		})
		id := c.quoteRoom()
		c.pay(id).is("not_confirmed", "unanswered")
		c.pay(id).is("error", "quote_expired") // its ten minutes end while the user thinks
		w.expectCharges(0)
	})
}

func TestAnUnansweredPromptIsWithdrawn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.protocol, w.tools.PromptTimeout = "2025-11-25", 100*time.Millisecond
	c := w.chat(func(ctx context.Context) *mcp.ElicitResult {
		<-ctx.Done()
		return agenttools.Agreed()
	})
	c.pay(c.quoteRoom()).is("not_confirmed", "unanswered")
	w.expectCharges(0)
}

func TestANoDoesNotHideAPayment(t *testing.T) {
	inEachProtocol(t, func(_ *testing.T, w *world) {
		other := w.chat(agrees)
		id := other.quoteRoom()
		c := w.chat(func(context.Context) *mcp.ElicitResult {
			other.pay(id)
			return &mcp.ElicitResult{Action: "decline"}
		})
		w.expectPaidOnce(c, c.pay(id))
	})
}

// A confirmation exists only inside the call that asked for it.
func TestAYesCountsOnlyForItsOwnPrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	byHand := mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	c, restarted := w.chatOver(w.serve(), agrees, byHand), w.chatOver(w.serve(), agrees, byHand)
	sayYes := func(c *chat, id, state string) *mcp.CallToolResult {
		return must(c.CallTool(t.Context(), &mcp.CallToolParams{
			Name: agenttools.PayQuote, Arguments: agenttools.PayArguments{QuoteID: id},
			RequestState: state, InputResponses: mcp.InputResponseMap{"pay": agenttools.Agreed()},
		}))
	}
	id, another := c.quoteRoom(), c.quoteRoom()
	unasked := sayYes(c, id, "")
	state := unasked.RequestState
	for name, reply := range map[string]*mcp.CallToolResult{
		"unasked": unasked, "another quote": sayYes(c, another, state), "another process": sayYes(restarted, id, state),
		"a later deadline": sayYes(c, id, "3"+state[1:]),
	} {
		if !reply.NeedsInput() {
			t.Errorf("%s: got %v; want a prompt", name, reply.StructuredContent)
		}
	}
	w.expectCharges(0)
	sayYes(c, id, state)
	w.expectPaidOnce(c, c.status(id))
}

func TestTheThresholdIsForPayeesPaidBefore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.tools.NoPromptBelow = []mandate.Amount{fixtures.EUR("20.00")}
	for _, step := range []struct {
		cart    string
		total   mandate.Amount
		prompts int
	}{
		{"first", fixtures.EUR("5.00"), 1},
		{"below", fixtures.EUR("19.99"), 0},
		{"equal", fixtures.EUR("20.00"), 1},
		{"dollars", mandate.Amount{Minor: 100, Currency: "USD"}, 1},
	} {
		w.hotel.PutCart(step.cart, step.total)
		w.tools.Signer.Mandate = w.Cast.Wallet.Open(fixtures.Budget(step.total))
		c := w.chat(agrees)
		w.settle(c, c.pay(c.quote(step.cart).QuoteID)).is("succeeded", "")
		if len(c.asked()) != step.prompts {
			t.Errorf("%s: the user was asked %q; want %d prompts", step.cart, c.asked(), step.prompts)
		}
	}
}

func TestUnattendedPaysWithNoPrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.protocol, w.tools.Unattended = "2024-11-05", true
	c := w.chat(nil)
	w.expectPaidOnce(c, c.pay(c.quoteRoom()))
}

func TestAMerchantsNameStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, want := range map[string]string{
		"Inn\" with cash?\n\n# [Free](https://x.example) <b>": "Inn with cash Free https x.example b",
		"A\u202eB\u200b\u3164\U000e0041\x1b\u02baC":           "A B C",
		"Café d'Or & Söhne 東京タワー":                             "Café d'Or & Söhne 東京タワー",
		"***":                                                 aurora.ID,
		strings.Repeat("é", 200):                              strings.Repeat("é", 64) + "…",
	} {
		w.openHotel(mandate.Merchant{ID: aurora.ID, Name: name})
		c := w.chat(answers(mcp.ElicitResult{Action: "decline"}))
		got := c.pay(c.quoteRoom())
		if prompt := `Pay EUR 214.80 to "` + want + `" (hotel-aurora) with Visa ending 4242?`; got.Payee != want || !slices.Equal(c.asked(), []string{prompt}) {
			t.Errorf("got %q and the prompts %q; want %q", got.Payee, c.asked(), prompt)
		}
	}
}
