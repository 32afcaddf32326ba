package faulttest

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// An order is what an agent wants to pay. Its purchase and mandate are numbered across errands.
type order struct {
	purchase, mandate int
	price             int64
}

// try pays for one of an errand's purchases, whether or not another agent has.
func (m *market) try() {
	e, dice := m.nextTry()
	purchase, open := dice.IntN(len(e.prices)), dice.IntN(len(e.open))
	o := order{purchase: e.number*len(e.prices) + purchase, mandate: e.number*len(e.open) + open, price: e.prices[purchase]}
	checkout := sha256.Sum256(fmt.Append(nil, o.purchase))
	request := api.Presentation{Account: e.account, PaymentMandate: m.cast.Agent.Close(e.open[open], mandate.Payment{
		TransactionID: base64.RawURLEncoding.EncodeToString(checkout[:]), Payee: fixtures.Grocer, Amount: euros(o.price), Instrument: fixtures.Card,
	})}

	var nervous sync.WaitGroup
	defer nervous.Wait()
	if chance(dice, 10) {
		m.count("presentations sent twice at once")
		nervous.Go(func() { m.present(request) })
	}
	held := m.present(request)
	if held.Token == "" {
		return
	}
	switch roll := dice.IntN(100); {
	case roll < 4:
		m.count("tokens abandoned")
		return
	case roll < 10:
		m.count("cancellations racing a redemption")
		nervous.Go(func() { m.cancel(held.Attempt.ID) })
	}
	m.process(o, held, dice)
	if chance(dice, 10) {
		m.count("presentations repeated afterwards")
		if again := m.present(request); again.Attempt == nil || again.Attempt.ID != held.Attempt.ID || again.Receipt != held.Receipt {
			m.fail(fmt.Errorf("a resend of attempt %s did not get the first answer", held.Attempt.ID))
		}
	}
}

func (m *market) present(request api.Presentation) api.Decision {
	decision, problem, accepted := ask(m, func() (api.Decision, error) { return m.agent.Present(m.ctx, request) },
		"budget_exceeded", "occurrences_exceeded", "purchase_in_flight", "purchase_paid", "outcome_unknown")
	switch {
	case accepted:
		m.hear(decision.Attempt.ID, decision.Attempt.State)
	case problem != nil && problem.Attempt != nil:
		m.hear(problem.Attempt.ID, problem.Attempt.State)
		m.count("refusals: " + problem.Reason)
	}
	return decision
}

func (m *market) cancel(id string) {
	if a, _, ok := ask(m, func() (api.Attempt, error) { return m.agent.Cancel(m.ctx, id, api.Note{}) }, "wrong_state"); ok {
		m.hear(a.ID, a.State)
	}
}

func chance(dice *rand.Rand, percent int) bool { return dice.IntN(100) < percent }
