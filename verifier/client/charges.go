package client

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Charges lists a processor's attempts of a period in brief, oldest first.
func (c *Client) Charges(ctx context.Context, query api.ChargeQuery) (api.Charges, error) {
	return list[api.Charges](ctx, c, "/v1/charges", query)
}

// LookUpCharges finds many of a processor's attempts at once. The keys travel in the URL, which should stay under 8 KB.
func (c *Client) LookUpCharges(ctx context.Context, lookup api.ChargeLookup) (api.Charges, error) {
	names, err := json.Marshal(lookup.Names)
	if err != nil {
		return api.Charges{}, fmt.Errorf("names: %w", err)
	}
	paymentIDs, err := json.Marshal(lookup.PaymentIDs)
	if err != nil {
		return api.Charges{}, fmt.Errorf("payment ids: %w", err)
	}
	return list[api.Charges](ctx, c, "/v1/charges/lookup", struct {
		Processor  string `query:"processor"`
		Names      string `query:"names"`
		PaymentIDs string `query:"payment_ids"`
	}{lookup.Processor, string(names), string(paymentIDs)})
}
