package bench

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A service is replicas on an empty ledger, with a cast enrolled.
type service struct {
	*run
	schema   *schema
	cast     *fixtures.Cast
	replicas []*replica
	admin    *client.Client

	adminKey, agentKey, processorKey string
	enrolled, accepted               int
}

// withService checks the ledger after use has had its turn.
func (r *run) withService(replicas int, use func(*service) error) error {
	return r.inSchema(r.ctx, func(schema *schema) (err error) {
		s := &service{run: r, schema: schema, cast: fixtures.NewCast(time.Now), adminKey: verifier.NewAPIKey()}
		if err := r.distribute(schema); err != nil {
			return err
		}
		for range replicas {
			p, failed := r.startReplica(schema.url, s.adminKey)
			if failed != nil {
				return failed
			}
			defer func() { err = errors.Join(err, p.stop()) }()
			s.replicas = append(s.replicas, p)
		}
		if err := s.setUp(); err != nil {
			return err
		}
		if err := use(s); err != nil {
			return err
		}
		return s.check()
	})
}

func (r *run) distribute(schema *schema) error {
	if r.Shards == 0 {
		return nil
	}
	pool, err := postgres.Connect(r.ctx, schema.url)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := migrations.Apply(r.ctx, pool); err != nil {
		return err
	}
	return migrations.Distribute(r.ctx, pool, r.Shards)
}

func (s *service) setUp() (err error) {
	if s.admin, err = client.New(client.Config{URL: s.replicas[0].url, Key: s.adminKey}); err != nil {
		return err
	}
	for id, party := range s.cast.Parties() {
		if _, err := s.admin.PutParty(s.ctx, id, api.Party{Party: party}); err != nil {
			return err
		}
	}
	agent, err1 := s.admin.CreateKey(s.ctx, api.KeySettings{Role: api.Agent, Client: "gateway", Account: api.AnyAccount})
	processor, err2 := s.admin.CreateKey(s.ctx, api.KeySettings{Role: api.Processor, Client: fixtures.ProcessorID})
	s.agentKey, s.processorKey = agent.Secret, processor.Secret
	return errors.Join(err1, err2)
}

// enrol makes new accounts, each with one open mandate.
func (s *service) enrol(accounts int, limits api.Limits, open func(*fixtures.Cast) string) ([]shopper, error) {
	shoppers, first := make([]shopper, accounts), s.enrolled
	s.enrolled += accounts
	_, err := drive(s.ctx, pace{workers: s.Clients}, accounts, func(_, i int) error {
		shoppers[i] = shopper{account: "account-" + strconv.Itoa(first+i), open: open(s.cast)}
		_, err := s.admin.PutAccount(s.ctx, shoppers[i].account, api.Account{
			Signers: []api.Signer{{Issuer: fixtures.WalletID}}, Limits: limits,
			Instruments: []api.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Credential: api.Credential{"*": "pm_bench"}}},
		})
		return err
	})
	return shoppers, err
}

// send drives a load over connections that are opened beforehand, and spread over some replicas.
func (s *service) send(replicas []*replica, p pace, n int, do func(w *wire, i int) error) (timing, error) {
	wires := make([]*wire, p.workers)
	for i := range wires {
		w, err := dial(replicas[i%len(replicas)].url)
		if err != nil {
			return timing{}, err
		}
		defer w.Close()
		wires[i] = w
	}
	return drive(s.ctx, p, n, func(worker, i int) error { return do(wires[worker], i) })
}

// present mints n payments, and then times their acceptance.
func (s *service) present(replicas []*replica, p pace, shoppers []shopper, n int) (timing, error) {
	orders, err := s.mint(shoppers, n)
	if err != nil {
		return timing{}, err
	}
	s.accepted += n // or the run fails
	return s.send(replicas, p, n, func(w *wire, i int) error {
		_, err := w.exchange(orders[i].request, http.StatusCreated)
		return err
	})
}

func (s *service) peakRate(replicas []*replica, shoppers []shopper) func() (float64, error) {
	return s.rateOf(s.Requests, replicas, shoppers)
}

func (s *service) rateOf(n int, replicas []*replica, shoppers []shopper) func() (float64, error) {
	return func() (float64, error) {
		t, err := s.present(replicas, pace{workers: s.Clients}, shoppers, n)
		return t.rate(), err
	}
}
