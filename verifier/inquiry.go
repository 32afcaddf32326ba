package verifier

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/outbound"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// The reconciler resolves unknown attempts by reading, never by charging.

const (
	inquiryTimeout  = 10 * time.Second
	maxInquiryBytes = 64 << 10
)

// An inquiry is one turn of asking about an attempt. Each processor answers in its own time.
type inquiry struct {
	attempt budget.Attempt

	mu     sync.Mutex
	failed []string // the processors that reported an error
}

// queueInquiry asks each processor that could have charged and has a status_url.
func (s *Service) queueInquiry(a budget.Attempt) {
	parties, q := s.parties.current.Load().value, &inquiry{attempt: a} // ApplyDeadlines has just read them
	for _, id := range parties.couldHaveCharged(&a) {
		if parties.parties[id].StatusURL == "" {
			continue
		}
		s.inquiries.add(id, a.Key, func(ctx context.Context) {
			if err := s.inquire(ctx, id, q); err != nil && ctx.Err() == nil {
				s.config.Log.Warn("cannot learn an attempt's outcome", "attempt", a.ID, "processor", id, "error", err)
			}
		})
	}
}

// inquire applies a success from any processor that could have charged, but an
// error only if each of them reports one: another's silence may hide a charge.
func (s *Service) inquire(ctx context.Context, processor string, q *inquiry) error {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	processors := parties.couldHaveCharged(&q.attempt)
	if !slices.Contains(processors, processor) { // its settings changed during the wait
		return nil
	}
	report, err := s.ask(ctx, parties, processor, &q.attempt)
	if err != nil || report == nil {
		return err
	}
	if report.Success || q.failsEverywhere(processor, processors) {
		_, err = s.ledger.Settle(ctx, *report)
	}
	return err
}

// failsEverywhere notes one processor's error, and reports whether all have given one.
func (q *inquiry) failsEverywhere(processor string, all []string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failed = append(q.failed, processor)
	return !slices.ContainsFunc(all, func(id string) bool { return !slices.Contains(q.failed, id) })
}

func (d *directory) couldHaveCharged(a *budget.Attempt) []string {
	if a.Redeemed() {
		return []string{a.Processor}
	}
	return d.couldChargeUnredeemed(a.PayeeID)
}

func (d *directory) couldChargeUnredeemed(payeeID string) []string {
	var ids []string
	for id, party := range d.parties {
		// One that always redeems did not charge; it counts only if there is no other.
		if d.Lists(id, payeeID) && (!party.Redeems || d.AllRedeem(payeeID)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// ask returns the processor's verified receipt for the attempt, or nil if it has nothing to say.
func (s *Service) ask(ctx context.Context, parties *directory, processor string, a *budget.Attempt) (*budget.Report, error) {
	token, err := fetchStatus(ctx, parties.parties[processor].StatusURL, a)
	if err != nil || token == "" {
		return nil, err
	}
	report, err := s.verifyReport(ctx, parties, token)
	if err != nil {
		return nil, err
	}
	named, err := s.ledger.Named(ctx, report.Reference)
	if err != nil {
		return nil, err
	}
	report.Signers = slices.DeleteFunc(slices.Clone(report.Signers), func(signer mandate.Reliance) bool { return signer.Party != processor })
	if len(report.Signers) == 0 || !slices.ContainsFunc(named, func(other budget.Attempt) bool { return other.Key == a.Key }) {
		return nil, errors.New("its status_url returned a receipt of another processor or for another attempt")
	}
	return &report, nil
}

func fetchStatus(ctx context.Context, statusURL string, a *budget.Attempt) (token string, err error) {
	target, err := url.Parse(statusURL)
	if err != nil || statusURL == "" {
		return "", err
	}
	query := target.Query()
	query.Set("reference", a.References.SDHash)
	query.Set("jwt_reference", a.References.JWT)
	query.Set("transaction_id", a.TransactionID)
	target.RawQuery = query.Encode()
	reply, err := outbound.Do(ctx, outbound.Request{Method: http.MethodGet, URL: target.String(), Timeout: inquiryTimeout, MaxBytes: maxInquiryBytes})
	var body api.Receipt
	switch {
	case err != nil, reply.Status == http.StatusNotFound, reply.Status == http.StatusNoContent, reply.Status == http.StatusAccepted:
		return "", err
	case reply.Status != http.StatusOK:
		return "", fmt.Errorf("its status_url answered %d", reply.Status)
	case json.Unmarshal(reply.Body, &body) != nil:
		return "", errors.New(`its status_url did not answer {"payment_receipt": JWT}`)
	}
	return body.PaymentReceipt, nil
}
