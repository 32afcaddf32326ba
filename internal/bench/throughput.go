package bench

import (
	"errors"
	"net/http"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// besideRecipe starts a service and the recipe, for the same shoppers.
func (r *run) besideRecipe(accounts int, use func(*service, *recipe) error) error {
	return r.withService(1, func(s *service) error {
		shoppers, err := s.enrol(accounts, api.Limits{}, groceries)
		if err != nil {
			return err
		}
		return s.withRecipe(shoppers, func(recipe *recipe) error { return use(s, recipe) })
	})
}

func (r *run) race(name string, recipe *recipe, ours func() (float64, error)) error {
	theirs, err := recipe.atItsBest()
	if err != nil {
		return err
	}
	rates, err := r.medians(theirs, ours)
	if err != nil {
		return err
	}
	r.report("recipe: reserves", rates[0], "/s")
	r.compare(name, rates[1], "/s", rates[0], "the recipe")
	return nil
}

func (r *run) manyAccounts() error {
	return r.presentations("presentations, many accounts", r.Accounts)
}
func (r *run) oneMandate() error { return r.presentations("presentations, one mandate", 1) }

func (r *run) presentations(name string, accounts int) error {
	return r.besideRecipe(accounts, func(s *service, recipe *recipe) error {
		return r.race(name, recipe, s.peakRate(s.replicas, recipe.shoppers))
	})
}

func (r *run) purchases() error {
	return r.besideRecipe(r.Accounts, func(s *service, recipe *recipe) error {
		if err := r.race("whole purchases", recipe, func() (float64, error) { return s.buy(recipe.shoppers) }); err != nil {
			return err
		}
		if r.Shards > 0 {
			return nil // the workers hold most of it
		}
		bytes, err := s.schema.bytesStored(r.ctx)
		r.report("stored for each purchase, with indexes", bytes/float64(r.Rounds*r.Requests), "bytes")
		return err
	})
}

// buy presents, redeems and settles each of a round's orders.
func (s *service) buy(shoppers []shopper) (float64, error) {
	orders, err := s.mint(shoppers, s.Requests)
	if err != nil {
		return 0, err
	}
	receipts := make([][]byte, len(orders))
	_, err = drive(s.ctx, pace{workers: runtime.GOMAXPROCS(0)}, len(orders), func(_, i int) (err error) {
		receipts[i], err = post("/v1/receipts", s.processorKey, api.Receipt{PaymentReceipt: s.cast.Processor.Paid(fixtures.Reference(orders[i].chain))})
		return err
	})
	if err != nil {
		return 0, err
	}
	s.accepted += len(orders) // or the run fails
	t, err := s.send(s.replicas, pace{workers: s.Clients}, len(orders), func(w *wire, i int) error {
		if err := s.presentAndRedeem(w, &orders[i]); err != nil {
			return err
		}
		_, err := w.exchange(receipts[i], http.StatusOK)
		return err
	})
	return t.rate(), err
}

func (s *service) presentAndRedeem(w *wire, o *order) error {
	reply, err := w.exchange(o.request, http.StatusCreated)
	if err != nil {
		return err
	}
	var decision struct {
		Token string `json:"token"`
	}
	if err := json.Unmarshal(reply, &decision); err != nil {
		return err
	}
	redemption, err := post("/v1/redemptions", s.processorKey,
		api.Redemption{Token: decision.Token, TransactionID: o.payment.TransactionID, PayeeID: o.payment.Payee.ID, Amount: o.payment.Amount})
	if err == nil {
		_, err = w.exchange(redemption, http.StatusOK)
	}
	return err
}

func (r *run) twoReplicas() error {
	return r.withService(2, func(s *service) error {
		shoppers, err := s.enrol(r.Accounts, api.Limits{}, groceries)
		if err != nil {
			return err
		}
		rates, err := r.medians(s.peakRate(s.replicas[:1], shoppers), s.peakRate(s.replicas, shoppers))
		if err != nil {
			return err
		}
		r.compare("presentations, two replicas", rates[1], "/s", rates[0], "one replica")
		first, err1 := s.replicas[0].retries()
		second, err2 := s.replicas[1].retries()
		r.report("retried", float64(first+second), "transactions")
		return errors.Join(err1, err2)
	})
}

func (r *run) latency() error {
	return r.besideRecipe(r.Accounts, func(s *service, recipe *recipe) error {
		peak, err := s.peakRate(s.replicas, recipe.shoppers)()
		if err != nil {
			return err
		}
		few, halfLoad := max(r.Requests/5, 1), pace{workers: r.Clients, every: time.Duration(float64(2*time.Second) / peak)}
		took, err := r.medians(
			at(50, func() (timing, error) { return recipe.reserve(1, few) }),
			at(50, func() (timing, error) { return s.present(s.replicas, pace{workers: 1}, recipe.shoppers, few) }),
			at(99, func() (timing, error) { return s.present(s.replicas, halfLoad, recipe.shoppers, r.Requests) }))
		if err != nil {
			return err
		}
		r.report("recipe: median with one client", took[0], "µs")
		r.compare("median with one client", took[1], "µs", took[0], "the recipe")
		r.compare("p99 at half of peak load", took[2], "µs", took[1], "that median")
		return nil
	})
}

func at(percent int, load func() (timing, error)) func() (float64, error) {
	return func() (float64, error) {
		t, err := load()
		if err != nil {
			return 0, err
		}
		return micros(percentile(t.each, percent)), nil
	}
}
