package bench

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// busyShare is how much smaller than the whole history that of the one busy mandate is.
const busyShare = 20

// history compares a large ledger with one a tenth of its size, and then reads it.
func (r *run) history() error {
	return r.withService(1, func(small *service) error {
		return r.withService(1, func(large *service) error {
			busy, err := r.outgrow(small, large, "on one mandate", 1, r.History/busyShare)
			if err != nil {
				return err
			}
			if _, err := r.outgrow(small, large, "over many accounts", r.Accounts, r.History); err != nil {
				return err
			}
			return large.reads(busy[0].account)
		})
	})
}

// outgrow adds attempts to the large ledger and a tenth as many to the small one, and races them.
func (r *run) outgrow(small, large *service, where string, accounts, attempts int) ([]shopper, error) {
	// The race adds attempts too, so the small ledger reaches its tenth in the middle round.
	each := max(min(r.Requests, attempts/10/r.Rounds), 1)
	few, _, err := small.grow(accounts, attempts/10-each*r.Rounds/2)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	many, memory, err := large.grow(accounts, attempts)
	if err != nil {
		return nil, err
	}
	took := time.Since(start)
	rates, err := r.medians(small.rateOf(each, small.replicas, few), large.rateOf(each, large.replicas, many))
	if err != nil {
		return nil, err
	}
	r.compare(fmt.Sprintf("presentations after %d %s", attempts, where), rates[1], "/s", rates[0], "after a tenth")
	r.compare(fmt.Sprintf("most memory in the %.0f s of storing them", took.Seconds()), slices.Max(memory), "MB", slices.Max(memory[:len(memory)/5]), "in the first fifth")
	return many, nil
}

// grow presents for new accounts, and notes the service's memory after each round.
func (s *service) grow(accounts, attempts int) (shoppers []shopper, memory []float64, err error) {
	if shoppers, err = s.enrol(accounts, api.Limits{}, groceries); err != nil {
		return nil, nil, err
	}
	memory = make([]float64, max(5, attempts/s.Requests))
	for i := 0; i < len(memory) && err == nil; i++ {
		if _, err = s.present(s.replicas, pace{workers: s.Clients}, shoppers, attempts/len(memory)); err == nil {
			memory[i], err = s.replicas[0].megabytes()
		}
	}
	return shoppers, memory, err
}

const readsEach = 20

// reads times each kind of read, one at a time, around the busy account's newest attempt.
func (s *service) reads(account string) error {
	newest, err := s.admin.Attempts(s.ctx, api.AttemptQuery{Account: account, Page: api.Page{Limit: new(1)}})
	if err != nil {
		return err
	}
	a := newest.Attempts[0]
	at := url.QueryEscape(a.CreatedAt.Format(time.RFC3339Nano))
	for _, read := range [][2]string{
		{"attempt by reference", "/v1/attempts/" + a.Reference},
		{"attempt's history", "/v1/attempts/" + a.ID + "/history"},
		{"mandate", "/v1/mandates/" + a.MandateIDs[0]},
		{"mandate's history", "/v1/mandates/" + a.MandateIDs[0] + "/history"},
		{"account's history", "/v1/accounts/" + account + "/history"},
		{"account's mandates", "/v1/mandates?account=" + account},
		{"purchase", "/v1/accounts/" + account + "/purchases/" + a.TransactionID},
		{"accounts", "/v1/accounts"},
		{"exceptions", "/v1/exceptions?open=true"},
		{"attempts", "/v1/attempts"},
		{"1,000 attempts", "/v1/attempts?limit=1000"},
		{"attempts by account", "/v1/attempts?account=" + account},
		{"attempts by mandate", "/v1/attempts?mandate_id=" + a.MandateIDs[0]},
		{"attempts by transaction", "/v1/attempts?transaction_id=" + a.TransactionID},
		{"attempts by payee", "/v1/attempts?payee_id=" + fixtures.Grocer.ID},
		{"attempts by state", "/v1/attempts?state=unknown"},
		{"attempts by payment", "/v1/attempts?payment_id=none"},
		{"attempts by time", "/v1/attempts?to=" + at},
		{"attempts by account and state", "/v1/attempts?state=failed&account=" + account},
	} {
		get := request(http.MethodGet, read[1], s.adminKey, nil)
		t, err := s.send(s.replicas, pace{workers: 1}, readsEach, func(w *wire, _ int) error {
			_, err := w.exchange(get, http.StatusOK)
			return err
		})
		if err != nil {
			return fmt.Errorf("read %s: %w", read[0], err)
		}
		s.report("read "+read[0], micros(percentile(t.each, 50)), "µs")
	}
	return nil
}
