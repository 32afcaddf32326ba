package verifier

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	quoteLife = 10 * time.Minute
	// maxUnclaimed is per account and client. A new quote displaces an old one, so that an agent in a loop locks nobody out.
	maxUnclaimed = 100
)

// CreateQuote fetches a merchant's signed checkout for a cart, and keeps it for [Service.PayQuote].
func (s *Service) CreateQuote(ctx context.Context, caller Caller, request api.QuoteRequest) (api.Quote, error) {
	q, err := s.draftQuote(ctx, caller, request)
	if err != nil {
		return api.Quote{}, err
	}
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.Quote{}, err
	}
	if err := s.price(ctx, parties, &q.Quote); err != nil {
		return api.Quote{}, err
	}
	if q.byCharger, err = s.needsCharger(ctx, parties, &q.Quote); err != nil {
		return api.Quote{}, err
	}
	if q.PayeePaidBefore, err = s.ledger.HasPaid(ctx, q.Account, q.Payee.ID); err != nil {
		return api.Quote{}, err
	}
	if err := s.quotes.keepNewest(ctx, q.Account, q.client, maxUnclaimed-1); err != nil {
		return api.Quote{}, err
	}
	return q.Quote, s.quotes.insert(ctx, q)
}

// draftQuote fills in what does not come from the merchant.
func (s *Service) draftQuote(ctx context.Context, caller Caller, request api.QuoteRequest) (*quote, error) {
	accountID, err := caller.withinOne(request.Account)
	if err != nil {
		return nil, err
	}
	account, err := s.Account(ctx, caller, accountID)
	if err != nil {
		return nil, err
	}
	wanted := request.Instrument
	i := slices.IndexFunc(account.Instruments, func(in api.Instrument) bool { return sameInstrument(in, wanted) })
	if i < 0 {
		return nil, mandate.Refuse(mandate.InstrumentUnknown, "the account has no instrument %.200q of type %.200q", wanted.ID, wanted.Type)
	}
	now := s.config.Now().UTC().Truncate(time.Second)
	return &quote{client: caller.Client, Quote: api.Quote{
		ID: "q_" + strings.ToLower(rand.Text()), Account: accountID, MerchantID: request.MerchantID, CartID: request.CartID,
		Instrument: account.Instruments[i], CreatedAt: now, ExpiresAt: now.Add(quoteLife),
	}}, nil
}

func sameInstrument(enrolled api.Instrument, named mandate.Instrument) bool {
	return enrolled.ID == named.ID && enrolled.Type == named.Type
}

// needsCharger chooses how a quote will be completed, and fails if there is no way.
func (s *Service) needsCharger(ctx context.Context, parties *directory, q *api.Quote) (bool, error) {
	switch byMerchant := parties.parties[q.MerchantID].CompleteURL != ""; {
	case byMerchant && len(parties.couldChargeUnredeemed(q.Payee.ID)) == 0:
		return false, unquotable(api.NotQuotable, "no processor lists the payee %q, so no receipt of its would count", q.Payee.ID)
	case byMerchant:
		return false, nil
	case s.charger == nil || !s.charger.Handles(ctx, q.Payee.ID):
		return false, unquotable(api.NotQuotable, "the merchant %q has no complete_url, and no built-in processor takes payments to %q", q.MerchantID, q.Payee.ID)
	}
	return true, nil
}

func unquotable(reason, format string, args ...any) error {
	return api.NewProblem(http.StatusUnprocessableEntity, reason, format, args...)
}

// Quote returns one of the caller's quotes, and how its payment stands. It only reads.
func (s *Service) Quote(ctx context.Context, caller Caller, id string) (api.Quote, error) {
	q, err := s.quotes.find(ctx, caller, id)
	if err != nil {
		return api.Quote{}, err
	}
	return s.quoteView(ctx, q)
}
