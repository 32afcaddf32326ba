package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A week is the story's parties and the user's open mandate. The figures that it prints are the service's.
type week struct {
	out              io.Writer
	cast             *fixtures.Cast
	open             string
	agent, processor *client.Client
}

func play(ctx context.Context, out io.Writer, url, adminKey string) error {
	admin, err := client.New(client.Config{URL: url, Key: adminKey})
	if err != nil {
		return err
	}
	w := &week{out: out, cast: fixtures.NewCast(time.Now)}
	keys, err := sandbox.Enrol(ctx, admin, w.cast.Parties())
	if err != nil {
		return err
	}
	w.agent, w.processor = admin.WithKey(keys[api.Agent]), admin.WithKey(keys[api.Processor])
	w.open = w.cast.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")), fixtures.Payees(fixtures.Grocer, fixtures.OtherGrocer), fixtures.Instruments(fixtures.Card))
	for _, day := range []func(context.Context) error{w.monday, w.tuesday, w.thursday, w.saturday} {
		if err := day(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *week) monday(ctx context.Context) error {
	trial := w.order(fixtures.Grocer, "0.01")
	trial.DryRun = true // the service learns of a mandate only when it is presented
	decision, err := w.agent.Present(ctx, trial)
	if err != nil {
		return err
	}
	b := decision.Mandates[0].Budget
	fmt.Fprintf(w.out, "Monday: the user signs a mandate for two grocers, one card and %v in all.\n", money(b, b.Max))
	return nil
}

func (w *week) tuesday(ctx context.Context) error {
	held, err := w.hold(ctx, "Tuesday", w.order(fixtures.Grocer, "38.20"))
	if err != nil {
		return err
	}
	return w.charge(ctx, held, w.cast.Processor.Paid, "paid, and settled")
}

func (w *week) thursday(ctx context.Context) error {
	order := w.order(fixtures.OtherGrocer, "19.90")
	held, err := w.hold(ctx, "Thursday", order)
	if err != nil {
		return err
	}
	again, err := w.agent.Present(ctx, order)
	if err != nil {
		return err
	}
	if again.Token != held.Token {
		return errors.New("the resent mandate got another token")
	}
	if err := w.report(ctx, again.Attempt.ID, "resent, and held once"); err != nil {
		return err
	}
	return w.charge(ctx, held, w.cast.Processor.Declined, "declined, and released")
}

func (w *week) saturday(ctx context.Context) error {
	_, err := w.agent.Present(ctx, w.order(fixtures.Grocer, "25.00"))
	refusal, ok := errors.AsType[*api.Problem](err)
	if !ok || refusal.Attempt == nil {
		return errors.Join(errors.New("the payment past the budget got no refusal"), err)
	}
	w.announce("Saturday", refusal.Attempt)
	if err := w.report(ctx, refusal.Attempt.ID, refusal.Reason); err != nil {
		return err
	}
	fmt.Fprintf(w.out, "\nThe agent is told: %s\n", refusal.Advice)
	return nil
}

func (w *week) order(grocer mandate.Merchant, price string) api.Presentation {
	merchant := w.cast.Merchant
	merchant.Payee = grocer
	return api.Presentation{PaymentMandate: w.cast.Agent.Close(w.open, merchant.Bill(fixtures.EUR(price)))}
}

func (w *week) hold(ctx context.Context, day string, order api.Presentation) (api.Decision, error) {
	held, err := w.agent.Present(ctx, order)
	if err != nil {
		return held, err
	}
	w.announce(day, held.Attempt)
	return held, w.report(ctx, held.Attempt.ID, "accepted, and held")
}

// charge plays the processor, which redeems the token and then signs what came of the charge.
func (w *week) charge(ctx context.Context, held api.Decision, sign func(reference string) string, what string) error {
	a := held.Attempt
	if _, err := w.processor.Redeem(ctx, api.Redemption{Token: held.Token, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount}); err != nil {
		return err
	}
	if _, err := w.processor.ApplyReceipt(ctx, api.Receipt{PaymentReceipt: sign(a.Reference)}); err != nil {
		return err
	}
	return w.report(ctx, a.ID, what)
}

func (w *week) announce(day string, a *api.Attempt) {
	fmt.Fprintf(w.out, "\n%s: the agent asks to pay %v to %s.\n", day, a.Amount, a.Payee.Name)
}

// report prints an attempt's state and its budget as the service has them.
func (w *week) report(ctx context.Context, attemptID, what string) error {
	a, err := w.agent.Attempt(ctx, attemptID)
	if err != nil {
		return err
	}
	m, err := w.agent.Mandate(ctx, a.MandateIDs[0])
	if err != nil {
		return err
	}
	b := m.Budget
	fmt.Fprintf(w.out, "  %-9s  %-22s  spent %9v  held %9v  left %9v\n", a.State, what, money(b, b.Settled), money(b, b.Reserved), money(b, b.Remaining))
	return nil
}

func money(b *api.Budget, minor int64) mandate.Amount {
	return mandate.Amount{Minor: minor, Currency: b.Currency}
}
