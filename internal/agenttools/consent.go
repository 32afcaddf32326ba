package agenttools

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// An answer is what came of a prompt. Any but yes is the reason of a result.
type answer string

const (
	yes        answer = "yes"
	no         answer = "declined_by_user"
	unanswered answer = "unanswered"
	cannotAsk  answer = "cannot_ask"
)

var adviceByAnswer = map[answer]string{
	no:         "Nothing was paid: the user said no. Do not ask again unless they bring it up.",
	unanswered: "Nothing was paid: the user dismissed the prompt, or did not answer in time. If they still want to pay, call pay_quote again.",
	cannotAsk:  "Nothing was paid: this client cannot show the user a confirmation, and a yes in the conversation does not count. Tell the user.",
}

func unconfirmed(q api.Quote, said answer) Result {
	r := describe(q)
	r.Status, r.QuoteID, r.Reason, r.Advice = NotConfirmed, q.ID, string(said), adviceByAnswer[said]
	return r
}

func (t *tools) needsPrompt(q api.Quote) bool {
	small := slices.ContainsFunc(t.NoPromptBelow, func(limit mandate.Amount) bool {
		return q.Amount.Currency == limit.Currency && q.Amount.Minor < limit.Minor
	})
	return !t.Unattended && (!small || !q.PayeePaidBefore)
}

// canAsk reports whether the client shows forms. One that names no mode does.
func canAsk(call *mcp.CallToolRequest) bool {
	can := call.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

// The form has a required field with no default, so that a client that accepts forms blindly does not say yes.
const (
	payField = "pay"
	yesOrNo  = `{"type":"object","properties":{"` + payField + `":{"type":"boolean","title":"Yes, pay"}},"required":["` + payField + `"]}`
)

func form(q api.Quote) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: question(q), RequestedSchema: jsontext.Value(yesOrNo)}
}

func (t *tools) read(reply *mcp.ElicitResult, deadline time.Time) answer {
	switch {
	case !t.Now().Before(deadline), reply.Action == "cancel":
		return unanswered
	case reply.Action == "accept" && reply.Content[payField] == true:
		return yes
	}
	return no
}

// ask prompts within the call. The SDK could do it from [tools.promptFor], but would wait for ever.
func (t *tools) ask(ctx context.Context, session *mcp.ServerSession, q api.Quote) answer {
	now := t.Now()
	ctx, cancel := context.WithTimeout(ctx, min(t.PromptTimeout, q.ExpiresAt.Sub(now)))
	defer cancel()
	reply, err := session.Elicit(ctx, form(q))
	if err == nil {
		return t.read(reply, now.Add(t.PromptTimeout))
	}
	t.Log.Warn("a prompt got no answer", "quote", q.ID, "error", err)
	if ctx.Err() != nil {
		return unanswered
	}
	return cannotAsk
}

// carriesPrompts reports whether the protocol has a prompt returned as a result, and the call repeated with the answer.
func carriesPrompts(call *mcp.CallToolRequest) bool { return call.ProtocolVersion() >= "2026-07-28" }

func (t *tools) promptFor(q api.Quote) *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{payField: form(q)}, RequestState: t.seal(q, t.Now().Add(t.PromptTimeout))}
}

// seal ties an answer to the quote that the user was shown, and to a deadline.
func (t *tools) seal(q api.Quote, deadline time.Time) string {
	until, mac := deadline.UTC().Format(time.RFC3339Nano), hmac.New(sha256.New, t.sealKey)
	mac.Write([]byte(until + " " + q.ID))
	return fmt.Sprintf("%s %x", until, mac.Sum(nil))
}

// answerIn ignores an answer to any prompt but this process's own for this quote.
func (t *tools) answerIn(call *mcp.CallToolParamsRaw, q api.Quote) (_ answer, answered bool) {
	reply, _ := call.InputResponses[payField].(*mcp.ElicitResult)
	until, _, _ := strings.Cut(call.RequestState, " ")
	deadline, err := time.Parse(time.RFC3339Nano, until)
	if reply == nil || err != nil || !hmac.Equal([]byte(call.RequestState), []byte(t.seal(q, deadline))) {
		return "", false
	}
	return t.read(reply, deadline), true
}
