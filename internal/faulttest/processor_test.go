package faulttest

import (
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// maxDelayed is how many receipts are on their way at a time; they arrive in any order.
const maxDelayed = 50

// A charge is a line of the processor's own books.
type charge struct {
	order
	attemptID, reference string
	paid                 bool // or else declined
	lost                 bool // its receipt never arrives
}

// process redeems a token, charges, and reports the outcome over a network that loses, repeats and reorders.
func (m *market) process(o order, held api.Decision, dice *rand.Rand) {
	a := held.Attempt
	request := api.Redemption{Token: held.Token, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount}
	grant, _, ok := ask(m, func() (api.Grant, error) { return m.processor.Redeem(m.ctx, request) }, "token_spent")
	if !ok {
		return
	}
	m.hear(a.ID, grant.Attempt.State)
	c := &charge{order: o, attemptID: a.ID, reference: a.Reference, paid: chance(dice, 85), lost: chance(dice, 3)}
	m.mu.Lock()
	m.charges[grant.IdempotencyKey] = c
	m.mu.Unlock()
	if c.lost {
		m.count("receipts lost")
		return
	}
	if chance(dice, 10) {
		m.count("receipts delayed")
		m.delay(c, dice)
		return
	}
	m.deliver(c, c.paid)
	switch roll := dice.IntN(100); {
	case roll < 30:
		m.count("receipts duplicated")
		m.delay(c, dice)
	case roll < 33 && c.paid:
		m.count("errors arriving after their success")
		m.deliver(c, false)
	}
}

// delay holds a receipt back, and lets another one arrive.
func (m *market) delay(c *charge, dice *rand.Rand) {
	m.mu.Lock()
	if len(m.delayed) < maxDelayed {
		m.delayed, c = append(m.delayed, c), nil
	} else {
		i := dice.IntN(maxDelayed)
		m.delayed[i], c = c, m.delayed[i]
	}
	m.mu.Unlock()
	if c != nil {
		m.deliver(c, c.paid)
	}
}

func (m *market) deliver(c *charge, paid bool) {
	sign := m.cast.Processor.Declined
	if paid {
		sign = m.cast.Processor.Paid
	}
	receipt := api.Receipt{PaymentReceipt: sign(c.reference)}
	if result, _, ok := ask(m, func() (api.ReceiptResult, error) { return m.processor.ApplyReceipt(m.ctx, receipt) }); ok {
		m.hear(result.AttemptID, result.State)
	}
}

// resolve ends, from the books, an attempt whose receipt was lost.
func (m *market) resolve(c *charge) {
	resolution := api.Resolution{Outcome: c.state(), Note: "From the processor's books"}
	if c.paid {
		resolution.PaymentID = "pay-" + c.attemptID
	}
	if a, _, ok := ask(m, func() (api.Attempt, error) { return m.processor.Resolve(m.ctx, c.attemptID, resolution) }); ok {
		m.hear(a.ID, a.State)
	}
}

func (c *charge) state() string {
	if c.paid {
		return "succeeded"
	}
	return "failed"
}

// closeBooks lets the last receipts arrive, and resolves those that never will.
func (m *market) closeBooks() {
	var group errgroup.Group
	group.SetLimit(agents)
	for _, c := range m.delayed {
		group.Go(func() error { m.deliver(c, c.paid); return nil })
	}
	for _, c := range m.charges {
		if c.lost {
			group.Go(func() error { m.resolve(c); return nil })
		}
	}
	_ = group.Wait() // failures go to m.fail
}
