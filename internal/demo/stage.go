package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A stage plays scenes in order of time. It keeps the first error, and ends with that scene.
type stage struct {
	ctx    context.Context
	err    error
	clock  *clock
	end    time.Time
	dice   *rand.Rand
	scenes []scene

	cast             *fixtures.Cast
	admin, processor *client.Client
}

type scene struct {
	at   time.Time
	play func()
}

// A buyer is an agent with an open mandate on an account.
type buyer struct {
	account, open string
	agent         fixtures.Agent
	client        *client.Client
}

// ago schedules a scene for so long before the present.
func (s *stage) ago(d time.Duration, play func()) {
	s.scenes = append(s.scenes, scene{s.end.Add(-d), play})
}

// daysAgo schedules a scene for some time within that day.
func (s *stage) daysAgo(days int, play func()) {
	s.ago(time.Duration(days)*day-time.Duration(s.dice.Int64N(int64(20*time.Hour))), play)
}

func (s *stage) run() error {
	slices.SortStableFunc(s.scenes, func(a, b scene) int { return a.at.Compare(b.at) })
	for _, next := range s.scenes {
		if s.err != nil {
			break
		}
		s.clock.set(next.at)
		next.play()
	}
	return s.err
}

// check takes a call's results, and keeps the first error.
func (s *stage) check(_ any, err error) { s.err = cmp.Or(s.err, err) }

func (s *stage) key(role api.Role, name, account string) string {
	key, err := s.admin.CreateKey(s.ctx, api.KeySettings{Role: role, Client: name, Account: account})
	s.check(key, err)
	return key.Secret
}

// enrol makes an account, and returns its agent, which has no mandate yet.
func (s *stage) enrol(account, agent string, limits api.Limits) buyer {
	card := api.Instrument{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Label: fixtures.Card.Description, Credential: api.Credential{"*": "pm_demo"}}
	s.check(s.admin.PutAccount(s.ctx, account, api.Account{
		Signers: []api.Signer{{Issuer: fixtures.WalletID}}, Instruments: []api.Instrument{card}, Limits: limits,
	}))
	return buyer{account: account, agent: s.cast.Agent, client: s.admin.WithKey(s.key(api.Agent, agent, account))}
}

// allow has the user sign an open mandate that outlasts the month.
func (s *stage) allow(b buyer, constraints ...mandate.Constraint) buyer {
	b.open = s.cast.Wallet.With(fixtures.ExpiresIn(3 * monthDays * day)).Open(constraints...)
	return b
}

func (s *stage) shop(payee mandate.Merchant) fixtures.Merchant {
	merchant := s.cast.Merchant
	merchant.Payee = payee
	return merchant
}

func (s *stage) bill(payee mandate.Merchant, minor int64, currency string) mandate.Payment {
	return s.shop(payee).Bill(mandate.Amount{Minor: minor, Currency: currency})
}

func (s *stage) between(lowest, highest int64) int64 { return lowest + s.dice.Int64N(highest-lowest+1) }

func (b buyer) order(payment mandate.Payment) api.Presentation {
	return api.Presentation{Account: b.account, PaymentMandate: b.agent.Close(b.open, payment)}
}

// hold returns a blank attempt after an error.
func (s *stage) hold(b buyer, payment mandate.Payment) (a api.Attempt, token string) {
	held, err := b.client.Present(s.ctx, b.order(payment))
	if s.check(held, err); err != nil {
		return api.Attempt{}, ""
	}
	return *held.Attempt, held.Token
}

func (s *stage) redeem(a api.Attempt, token string) api.Attempt {
	s.clock.set(s.clock.now().Add(time.Second))
	s.check(s.processor.Redeem(s.ctx, api.Redemption{Token: token, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount}))
	return a
}

func (s *stage) report(a api.Attempt, sign func(reference string) string) api.Attempt {
	if s.err == nil {
		s.clock.set(s.clock.now().Add(2 * time.Second))
		s.check(s.processor.ApplyReceipt(s.ctx, api.Receipt{PaymentReceipt: sign(a.Reference)}))
	}
	return a
}

func (s *stage) pay(b buyer, payment mandate.Payment) api.Attempt {
	return s.report(s.redeem(s.hold(b, payment)), s.cast.Processor.Paid)
}

func (s *stage) decline(b buyer, payment mandate.Payment, code, description string) api.Attempt {
	processor := s.cast.Processor.With(fixtures.Set("error", code), fixtures.Set("error_description", description))
	return s.report(s.redeem(s.hold(b, payment)), processor.Declined)
}

func (s *stage) refuse(b buyer, payment mandate.Payment, reason mandate.Reason) {
	_, err := b.client.Present(s.ctx, b.order(payment))
	if problem, ok := errors.AsType[*api.Problem](err); !ok || problem.Reason != string(reason) {
		s.check(nil, errors.Join(fmt.Errorf("a payment of %s was not refused as %s", payment.Amount, reason), err))
	}
}

// await stands still until the service has applied an attempt's deadline.
func (s *stage) await(a api.Attempt) {
	for was := a.State; s.err == nil && a.State == was; time.Sleep(20 * time.Millisecond) {
		a, s.err = s.admin.Attempt(s.ctx, a.ID)
	}
}
