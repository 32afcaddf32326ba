package verifier

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/outbound"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	checkoutTimeout = 10 * time.Second
	maxAnswerBytes  = 64 << 10
)

func (s *Service) fetchCheckout(ctx context.Context, checkoutURL string, q *api.Quote) (string, error) {
	target, err := url.Parse(checkoutURL)
	if err != nil || checkoutURL == "" {
		return "", unquotable(api.NotQuotable, "there is no merchant %q with a checkout_url", q.MerchantID)
	}
	query := target.Query()
	query.Set("cart_id", q.CartID)
	target.RawQuery = query.Encode()
	reply, err := outbound.Do(ctx, outbound.Request{Method: http.MethodGet, URL: target.String(), Timeout: checkoutTimeout, MaxBytes: maxAnswerBytes})
	if reply.Status == http.StatusNotFound {
		return "", unquotable(api.CartUnknown, "the merchant %q has no cart %q", q.MerchantID, q.CartID)
	}
	signed, err := merchantsAnswer[api.SignedCheckout](reply, err)
	if err != nil { // the cause may name an address that is not the agent's business
		s.config.Log.Warn("cannot fetch a checkout", "merchant", q.MerchantID, "error", err)
		return "", api.NewProblem(http.StatusFailedDependency, api.MerchantUnavailable, "the merchant %q did not answer with a checkout; the service's log has the cause", q.MerchantID)
	}
	return signed.CheckoutJWT, nil
}

func (s *Service) completeAtMerchant(ctx context.Context, q *quote, a *budget.Attempt) error {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	order := api.Completion{Token: q.token, Reference: a.References.SDHash, CheckoutMandate: q.claim.CheckoutMandate}
	if order.CheckoutMandate == "" {
		order.CheckoutJWT = q.CheckoutJWT
	}
	receipts, err := s.postCompletion(ctx, parties.parties[q.MerchantID].CompleteURL, order, a.IdempotencyKey())
	if err != nil { // as unknown, a redeemed attempt also blocks a retry under another cart id
		return errors.Join(err, s.ledger.Doubt(ctx, serviceActor, a.Key))
	}
	return s.applyReceipts(ctx, order, receipts)
}

// applyReceipts takes the order's first: once the payment has ended, nothing is sent again.
func (s *Service) applyReceipts(ctx context.Context, order api.Completion, receipts api.CompletionReceipts) (err error) {
	var orderErr error
	if receipts.CheckoutReceipt != "" && order.CheckoutMandate != "" {
		_, orderErr = s.ApplyReceipt(ctx, api.Receipt{CheckoutReceipt: receipts.CheckoutReceipt})
	}
	if receipts.PaymentReceipt != "" {
		_, err = s.ApplyReceipt(ctx, api.Receipt{PaymentReceipt: receipts.PaymentReceipt})
	}
	return errors.Join(orderErr, err)
}

func (s *Service) postCompletion(ctx context.Context, completeURL string, order api.Completion, idempotencyKey string) (api.CompletionReceipts, error) {
	if completeURL == "" {
		return api.CompletionReceipts{}, errors.New("the merchant has no complete_url")
	}
	body, err := json.Marshal(order)
	if err != nil {
		return api.CompletionReceipts{}, err
	}
	return merchantsAnswer[api.CompletionReceipts](outbound.Do(ctx, outbound.Request{
		Method: http.MethodPost, URL: completeURL, Body: body, Timeout: s.config.CompletionTimeout, MaxBytes: maxAnswerBytes,
		Header: http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {idempotencyKey}},
	}))
}

func merchantsAnswer[T any](reply outbound.Reply, err error) (answer T, _ error) {
	switch {
	case err != nil:
		return answer, err
	case reply.Status != http.StatusOK:
		return answer, fmt.Errorf("the merchant answered %d", reply.Status)
	case json.Unmarshal(reply.Body, &answer) != nil:
		return answer, errors.New("the merchant's answer is not the JSON object that was expected")
	}
	return answer, nil
}
