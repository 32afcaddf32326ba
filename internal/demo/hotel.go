package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/verifier"
)

// A booking is the hotel story: a scripted model, real MCP, and a Stripe stand-in that charges and then hangs.
type booking struct {
	out     io.Writer
	clock   *clock
	stripe  *stripetest.Server
	session *mcp.ClientSession
	err     error // the first, after which no call is made
}

// Hotel tells on out how a payment times out, is tried again, and is charged once.
// It removes the service and its data, also when ctx ends early.
func Hotel(ctx context.Context, out io.Writer, log *slog.Logger) (err error) {
	b := &booking{out: out, clock: &clock{}}
	b.clock.set(time.Now())
	if b.stripe, err = stripetest.New(b.clock.now); err != nil {
		return err
	}
	defer b.stripe.Close()
	// The time-out is the story, so its warnings are left out.
	service := verifier.Config{Log: slog.New(errorsOnly{log.Handler()}), Now: b.clock.now, NewCharger: b.stripe.Config(aurora.ID).Start}
	return host(ctx, AnyPort, service, func(ctx context.Context, url, adminKey string) error {
		return b.onStage(ctx, url, adminKey, log)
	})
}

type errorsOnly struct{ slog.Handler }

func (errorsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }

func (b *booking) play(ctx context.Context) error {
	b.say(`The user: "Book the cheaper room."`)
	quote := b.tell(ctx, agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: aurora.ID, CartID: room})

	b.say("\nThe model pays. Stripe's stand-in charges the card, and its answer never comes.")
	b.stripe.Next(stripetest.ChargeThenHang)
	payment := b.tell(ctx, agenttools.PayQuote, agenttools.PayArguments{QuoteID: quote.QuoteID})

	b.say("\nThe user, nervous: \"Try again.\"")
	b.tell(ctx, agenttools.PayQuote, agenttools.PayArguments{QuoteID: quote.QuoteID})

	b.say("\nNinety seconds later, the service has looked the charge up. The user: \"Did it go through?\"")
	status := agenttools.StatusArguments{PaymentID: payment.PaymentID}
	b.awaitOutcome(ctx, status)
	b.tell(ctx, agenttools.PaymentStatus, status)

	b.say("\nCharges at the stand-in: %d", len(b.stripe.Charges()))
	return b.err
}

func (b *booking) say(format string, args ...any) {
	if b.err == nil {
		_, b.err = fmt.Fprintf(b.out, format+"\n", args...)
	}
}

func (b *booking) call(ctx context.Context, tool string, arguments any) (result agenttools.Result) {
	if b.err == nil {
		result, b.err = agenttools.Call(ctx, b.session, tool, arguments)
	}
	if result.Status == agenttools.Error {
		b.err = fmt.Errorf("%s: %s", tool, result.Reason)
	}
	return result
}

func (b *booking) tell(ctx context.Context, tool string, arguments any) agenttools.Result {
	result := b.call(ctx, tool, arguments)
	b.say("  %-14s  %-9s  %s  %s", tool, result.Status, result.Amount, result.Advice)
	return result
}

func (b *booking) confirm(_ context.Context, prompt *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	_, err := fmt.Fprintf(b.out, "  The client asks: %s The user: \"Yes.\"\n", prompt.Params.Message)
	return agenttools.Agreed(), err
}

func (b *booking) awaitOutcome(ctx context.Context, status agenttools.StatusArguments) {
	b.clock.set(b.clock.now().Add(90 * time.Second))
	const poll = 50 * time.Millisecond
	for giveUp := time.Now().Add(time.Minute); b.call(ctx, agenttools.PaymentStatus, status).Status == agenttools.Unknown; time.Sleep(poll) {
		b.clock.set(b.clock.now().Add(poll))
		if time.Now().After(giveUp) {
			b.err = cmp.Or(b.err, errors.New("the service did not find the charge"))
		}
	}
}
