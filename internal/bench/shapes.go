package bench

import (
	"strconv"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// crowd is how many payees or issuers count as many.
const crowd = 1000

// shapes times presentations that are unlike the usual one.
func (r *run) shapes() error {
	return r.withService(1, func(s *service) error {
		usual, err := s.shapeRate(api.Limits{}, groceries, r.Accounts, r.Requests)
		if err != nil {
			return err
		}
		caps := map[string]int64{ample.Currency: ample.Minor}
		limits := api.Limits{PerPayment: caps, PerDay: caps, Attempts: &api.Velocity{Count: 1 << 40, WindowSeconds: 600}}
		for _, shape := range []struct {
			name string
			rate func() (float64, error)
		}{
			{"account limits on", func() (float64, error) { return s.shapeRate(limits, groceries, r.Accounts, r.Requests) }},
			{"each open mandate new", func() (float64, error) { return s.firstSightRate() }},
			{"8 hops", func() (float64, error) { return s.shapeRate(api.Limits{}, eightHops, r.Clients, r.Requests/2) }},
			{"1,000 payees, all disclosed", func() (float64, error) { return s.shapeRate(api.Limits{}, manyPayees, 4, r.Requests/50) }},
			{"1,000 issuers enrolled", func() (float64, error) { return s.manyIssuersRate() }},
		} {
			rate, err := shape.rate()
			if err != nil {
				return err
			}
			r.compare("presentations, "+shape.name, rate, "/s", usual, "the usual")
		}
		return nil
	})
}

func (s *service) shapeRate(limits api.Limits, open func(*fixtures.Cast) string, accounts, n int) (float64, error) {
	shoppers, err := s.enrol(accounts, limits, open)
	if err != nil {
		return 0, err
	}
	// Fewer at once where they are large, which the service would otherwise ask for with a 503.
	t, err := s.present(s.replicas, pace{workers: min(s.Clients, 4*accounts)}, shoppers, max(n, 1))
	return t.rate(), err
}

func (s *service) firstSightRate() (float64, error) {
	n := max(s.Requests/2, 1)
	return s.shapeRate(api.Limits{}, groceries, n, n)
}

func (s *service) manyIssuersRate() (float64, error) {
	_, err := drive(s.ctx, pace{workers: s.Clients}, crowd, func(_, i int) error {
		other := s.cast.Wallet
		other.Key = fixtures.NewKey(sdjwt.ES256)
		_, err := s.admin.PutParty(s.ctx, "issuer-"+strconv.Itoa(i), api.Party{Party: other.Party()})
		return err
	})
	if err != nil {
		return 0, err
	}
	return s.shapeRate(api.Limits{}, groceries, s.Accounts, s.Requests)
}

func eightHops(cast *fixtures.Cast) string {
	chain := groceries(cast)
	for range sdjwt.MaxHops - 1 {
		chain = cast.Agent.Delegate(chain, cast.Agent, fixtures.Budget(ample))
	}
	return chain
}

func manyPayees(cast *fixtures.Cast) string {
	var payees []mandate.Merchant
	for i := range crowd - 1 {
		payees = append(payees, mandate.Merchant{ID: "shop-" + strconv.Itoa(i), Name: "Shop"})
	}
	return cast.Wallet.Open(fixtures.Budget(ample), fixtures.Payees(append(payees, fixtures.Grocer)...))
}
