package verifier

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Charges lists a processor's attempts of a period, oldest first.
func (s *Service) Charges(ctx context.Context, caller Caller, q api.ChargeQuery) (api.Charges, error) {
	processor, err := caller.processor(q.Processor)
	if err != nil {
		return api.Charges{}, err
	}
	charges, next, err := s.ledger.Charges(ctx, processor, q.From, q.To, pageOf(q.Page))
	if err == nil && len(charges) == 0 && caller.Role != api.Processor {
		_, err = s.Party(ctx, caller, processor) // a misspelt processor must not pass for a quiet day
	}
	return api.Charges{Charges: views(charges, chargeView), Next: textOrNull(next)}, err
}

// LookUpCharges finds a processor's attempts. An auditor or admin also finds
// those that nobody redeemed, if the processor lists the payee and so could have charged.
func (s *Service) LookUpCharges(ctx context.Context, caller Caller, q api.ChargeLookup) (api.Charges, error) {
	processor, err := caller.processor(q.Processor)
	if err != nil {
		return api.Charges{}, err
	}
	parties, err := s.parties.get(ctx)
	if err != nil {
		return api.Charges{}, err
	}
	named, err := s.ledger.ChargesNamed(ctx, processor, q.Names)
	if err != nil {
		return api.Charges{}, err
	}
	paid, err := s.ledger.ChargesPaidAs(ctx, processor, q.PaymentIDs)
	found := slices.DeleteFunc(append(named, paid...), func(c *budget.Charge) bool {
		return c.Processor == "" && (caller.Role == api.Processor || !parties.Lists(processor, c.PayeeID))
	})
	return api.Charges{Charges: views(found, func(c *budget.Charge) api.Charge {
		view := chargeView(c)
		if c.Processor == "" {
			view.OtherProcessors = slices.DeleteFunc(parties.couldChargeUnredeemed(c.PayeeID), func(id string) bool { return id == processor })
		}
		return view
	})}, err
}

// processor returns the processor that a request means: the one that it names, or else the key's.
func (c Caller) processor(named string) (string, error) {
	own := c.as(api.Processor)
	switch {
	case own == "" && named == "":
		return "", api.BadRequest("processor is required, since this key is not a processor's")
	case own != "" && named != "" && named != own:
		return "", api.NewProblem(http.StatusForbidden, "forbidden", "this key is processor %q's, and cannot read %q's attempts", own, named)
	}
	return cmp.Or(own, named), nil
}

func chargeView(c *budget.Charge) api.Charge {
	return api.Charge{FoundBy: c.FoundBy, AttemptID: c.AttemptID, State: string(c.State), Amount: c.Amount, PaymentID: c.PaymentID}
}
