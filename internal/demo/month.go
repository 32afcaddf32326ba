package demo

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const monthDays = 29 // before today

var (
	larder     = merchant("larder-lane", "Larder Lane")
	greenCrate = merchant("green-crate", "Green Crate Market")
	bakery     = merchant("crumb-and-kettle", "Crumb & Kettle")
	roastery   = merchant("slow-ember", "Slow Ember Coffee Club")
	gadgets    = merchant("voltwick", "Voltwick Gadgets")
	stationer  = merchant("inkwell-depot", "Inkwell Depot")
	furnisher  = merchant("oak-and-rivet", "Oak & Rivet Furniture")
	bento      = merchant("tsukimi-bento", "Tsukimi Bentō")
	railway    = merchant("heronline", "Heronline Rail")
	hotel      = merchant("lantern-quay", "Lantern Quay Hotel")
)

func merchant(id, name string) mandate.Merchant {
	return mandate.Merchant{ID: id, Name: name, Website: "https://" + id + ".example"}
}

// playMonth returns an admin's key. Amounts and times of day come from a fixed seed.
func playMonth(ctx context.Context, url, adminKey string, clock *clock, end time.Time) (string, error) {
	admin, err := client.New(client.Config{URL: url, Key: adminKey})
	if err != nil {
		return "", err
	}
	s := &stage{ctx: ctx, clock: clock, end: end, dice: rand.New(rand.NewPCG(8, 402)), cast: fixtures.NewCast(clock.now)} //nolint:gosec // the same month each time
	s.admin = admin
	key := s.key(api.Admin, "operations", "")
	s.admin, s.processor = admin.WithKey(key), admin.WithKey(s.key(api.Processor, fixtures.ProcessorID, ""))
	for id, party := range s.cast.Parties() {
		if party.Role == mandate.MerchantRole {
			party.Payees, party.Website = []string{mandate.AllPayees}, ""
		}
		s.check(s.admin.PutParty(ctx, id, api.Party{Party: party}))
	}
	household := s.enrol("household", "pantry-agent", api.Limits{})
	s.groceries(household)
	s.subscription(household)
	s.lunches()
	s.supplies()
	s.travel()
	return key, s.run()
}

// groceries is a budget that two agents share, and that is nearly spent.
func (s *stage) groceries(b buyer) {
	b = s.allow(b, fixtures.Budget(fixtures.EUR("900.00")), fixtures.AtMost(fixtures.EUR("120.00")),
		fixtures.Payees(larder, greenCrate, bakery), fixtures.Instruments(fixtures.Card), fixtures.Recurring(mandate.OnDemand))
	for days := monthDays; days > 0; days-- {
		if grocer := []mandate.Merchant{larder, greenCrate}[days%2]; days%4 != 0 {
			s.daysAgo(days, func() { s.pay(b, s.bill(grocer, s.between(14_00, 44_00), "EUR")) })
		}
	}
	s.daysAgo(24, func() { s.refuse(b, s.bill(gadgets, 89_00, "EUR"), mandate.PayeeNotAllowed) })
	s.daysAgo(11, func() { s.refuse(b, s.bill(gadgets, 34_99, "EUR"), mandate.PayeeNotAllowed) })
	s.daysAgo(16, func() { s.refuse(b, s.bill(larder, 164_30, "EUR"), mandate.AmountOutOfRange) })
	s.daysAgo(20, func() {
		order := s.bill(greenCrate, 31_75, "EUR")
		s.decline(b, order, "insufficient_funds", "The card has insufficient funds.")
		s.pay(b, order)
		s.refuse(b, order, mandate.PurchasePaid)
	})
	s.ago(25*time.Minute, func() { s.hold(b, s.bill(larder, 42_60, "EUR")) })
	s.bread(b)
}

// bread is a sub-agent's share of the groceries.
func (s *stage) bread(parent buyer) {
	b := buyer{account: parent.account, agent: fixtures.NewAgent(s.clock.now), client: s.admin.WithKey(s.key(api.Agent, "bakery-agent", parent.account))}
	b.open = parent.agent.With(fixtures.ExpiresIn(2*monthDays*day)).Delegate(parent.open, b.agent, fixtures.Budget(fixtures.EUR("40.00")), fixtures.Payees(bakery))
	for days := 27; days > 6; days -= 4 {
		s.daysAgo(days, func() { s.pay(b, s.bill(bakery, s.between(5_60, 6_60), "EUR")) })
	}
	for days := 1; days <= 3; days++ {
		s.daysAgo(days, func() { s.refuse(b, s.bill(bakery, 7_20, "EUR"), mandate.BudgetExceeded) })
	}
}

// subscription has no budget, only a price and a number of weeks.
func (s *stage) subscription(b buyer) {
	b = s.allow(b, fixtures.Times(12, mandate.Weekly), fixtures.AtMost(fixtures.EUR("15.00")), fixtures.Payees(roastery))
	for week := range time.Duration(4) {
		s.ago(3*day+week*(7*day+time.Minute), func() { s.pay(b, s.bill(roastery, 14_50, "EUR")) })
	}
	s.daysAgo(9, func() { s.refuse(b, s.bill(roastery, 14_50, "EUR"), mandate.TooSoon) })
}

// lunches are in yen, with a token that nobody redeems and a charge that nobody reports.
func (s *stage) lunches() {
	b := s.allow(s.enrol("tokyo-office", "lunch-agent", api.Limits{PerPayment: map[string]int64{"JPY": 20_000}}),
		fixtures.Budget(mandate.Amount{Minor: 300_000, Currency: "JPY"}), fixtures.Payees(bento))
	for days := monthDays; days > 0; days-- {
		if days%7 > 1 {
			s.daysAgo(days, func() { s.pay(b, s.bill(bento, 10*s.between(420, 1180), "JPY")) })
		}
	}
	s.daysAgo(13, func() { s.refuse(b, s.bill(bento, 48_000, "JPY"), mandate.LimitExceeded) })
	s.abandon(18*day, func() api.Attempt {
		a, _ := s.hold(b, s.bill(bento, 3_300, "JPY"))
		return a
	})
	s.abandon(patience+9*time.Hour, func() api.Attempt {
		a := s.redeem(s.hold(b, s.bill(bento, 12_650, "JPY")))
		a.State = "submitted"
		return a
	})
}

// abandon leaves an attempt to its deadline.
func (s *stage) abandon(ago time.Duration, start func() api.Attempt) {
	var a api.Attempt
	s.ago(ago, func() { a = start() })
	s.ago(ago-patience-time.Minute, func() { s.await(a) })
}

// supplies have a person review each new payee, and one order fails after it was paid.
func (s *stage) supplies() {
	b := s.allow(s.enrol("design-studio", "purchasing-agent", api.Limits{ReviewNewPayees: true}),
		fixtures.Budget(mandate.Amount{Minor: 4000_00, Currency: "USD"}), fixtures.Window(s.clock.now().Truncate(day), s.end.Truncate(day).Add(monthDays*day)))
	s.daysAgo(monthDays, func() { s.approve(b, b.order(s.bill(stationer, 212_40, "USD"))) })
	for days := 26; days > 0; days -= 3 {
		s.daysAgo(days, func() { s.pay(b, s.bill(stationer, s.between(35_00, 260_00), "USD")) })
	}
	s.daysAgo(15, func() { s.refuse(b, s.bill(stationer, 58_00, "CAD"), mandate.CurrencyMismatch) })
	s.daysAgo(4, func() {
		shop := s.shop(stationer)
		checkout := shop.Checkout(mandate.Amount{Minor: 189_99, Currency: "USD"}, fixtures.Line(1, "toner"))
		s.pay(b, checkout.Payment)
		order := s.cast.Wallet.DirectCheckout(checkout.JWT)
		s.check(b.client.ApplyReceipt(s.ctx, api.Receipt{CheckoutReceipt: shop.Rejected(fixtures.Reference(order)), CheckoutMandate: order}))
	})
	s.ago(40*time.Minute, func() { s.hold(b, s.bill(furnisher, 1249_00, "USD")) })
}

// approve pays an order that a person has to review first. The agent gets its token by sending the order again.
func (s *stage) approve(b buyer, order api.Presentation) {
	waiting, err := b.client.Present(s.ctx, order)
	if s.check(waiting, err); err != nil {
		return
	}
	s.clock.set(s.clock.now().Add(6 * time.Minute))
	s.check(s.admin.Review(s.ctx, waiting.Attempt.ID, api.Review{Approve: new(true), Note: "The studio's usual stationer."}))
	approved, err := b.client.Present(s.ctx, order)
	s.check(approved, err)
	s.report(s.redeem(*waiting.Attempt, approved.Token), s.cast.Processor.Paid)
}

// travel meets a challenge and a late success, and ends with its mandate revoked.
func (s *stage) travel() {
	b := s.allow(s.enrol("sales-travel", "travel-agent", api.Limits{}),
		fixtures.Budget(mandate.Amount{Minor: 1500_00, Currency: "GBP"}), fixtures.Payees(railway, hotel))
	var trip api.Attempt
	for days := 28; days > 7; days -= 5 {
		s.daysAgo(days, func() { trip = s.pay(b, s.bill(railway, 10*s.between(380, 1240), "GBP")) })
	}
	s.daysAgo(22, func() {
		stay := s.bill(hotel, 318_00, "GBP")
		s.decline(b, stay, "authentication_required", "The cardholder must authenticate.")
		s.clock.set(s.clock.now().Add(4 * time.Minute))
		s.pay(b, stay)
	})
	var timedOut api.Attempt
	s.daysAgo(10, func() {
		timedOut = s.decline(b, s.bill(hotel, 164_00, "GBP"), "processing_error", "The card network timed out.")
	})
	s.daysAgo(9, func() { s.report(timedOut, s.cast.Processor.Paid) })
	s.daysAgo(6, func() { s.check(s.admin.Revoke(s.ctx, trip.MandateIDs[0], api.Note{Note: "The trade fair is over."})) })
	s.daysAgo(5, func() { s.refuse(b, s.bill(railway, 61_50, "GBP"), mandate.MandateRevoked) })
}
