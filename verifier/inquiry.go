package verifier

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/outbound"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// The reconciler resolves unknown attempts by reading, never by charging.

const (
	inquirers       = 8
	maxInquiries    = 1024
	inquiryTimeout  = 10 * time.Second
	maxInquiryBytes = 64 << 10
)

// queueInquiry drops what does not fit: the ledger gives the attempt another turn.
func (s *Service) queueInquiry(a budget.Attempt) {
	select {
	case s.inquiries <- a:
	default:
	}
}

func (s *Service) startInquirers(ctx context.Context) {
	for range inquirers {
		s.workers.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case a := <-s.inquiries:
					if err := s.inquire(ctx, &a); err != nil && ctx.Err() == nil {
						s.config.Log.Warn("cannot learn an attempt's outcome", "attempt", a.ID, "error", err)
					}
				}
			}
		})
	}
}

// inquire applies a success from any processor that could have charged, but an
// error only if each of them reports one: another's silence may hide a charge.
func (s *Service) inquire(ctx context.Context, a *budget.Attempt) error {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	processors := parties.couldHaveCharged(a)
	var failures []budget.Report
	var troubles error
	for _, id := range processors {
		report, err := s.ask(ctx, parties, id, a)
		switch {
		case err != nil:
			troubles = errors.Join(troubles, fmt.Errorf("processor %q: %w", id, err))
		case report == nil:
		case report.Success:
			_, err := s.ledger.Settle(ctx, *report)
			return err
		default:
			failures = append(failures, *report)
		}
	}
	if len(failures) > 0 && len(failures) == len(processors) {
		_, troubles = s.ledger.Settle(ctx, failures[0])
	}
	return troubles
}

func (d *directory) couldHaveCharged(a *budget.Attempt) []string {
	if a.Redeemed() {
		return []string{a.Processor}
	}
	var ids []string
	for id, party := range d.parties {
		// One that always redeems did not charge; it is asked only if there is no other.
		if d.Lists(id, a.PayeeID) && (!party.Redeems || d.AllRedeem(a.PayeeID)) {
			ids = append(ids, id)
		}
	}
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
