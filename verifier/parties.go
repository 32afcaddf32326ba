package verifier

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// PutParty enrols a party or replaces its settings.
func (s *Service) PutParty(ctx context.Context, caller Caller, id string, request api.Party) (api.Party, error) {
	if err := sameID(id, request.ID); err != nil {
		return api.Party{}, err
	}
	// A party that a Trust cannot hold would stop every payment, so try it alone first.
	if _, err := mandate.NewTrust(map[string]mandate.Party{id: request.Party}); err != nil {
		return api.Party{}, api.BadRequest("%s", err)
	}
	settings, err := json.Marshal(request.Party)
	if err != nil {
		return api.Party{}, err
	}
	request.ID = id
	return request, s.parties.change(ctx, s.ledger, budget.SetupChange{
		Type: "party.put", Actor: caller.actor(), Subject: id, Setup: settings,
		Statements: []budget.Statement{{
			SQL:  `INSERT INTO parties (id, settings) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET settings = excluded.settings`,
			Args: []any{id, string(settings)},
		}},
	})
}

// Party returns a party's settings.
func (s *Service) Party(ctx context.Context, _ Caller, id string) (api.Party, error) {
	s.parties.expire() // it may have been put a moment ago, on another replica
	d, err := s.parties.get(ctx)
	if err != nil {
		return api.Party{}, err
	}
	party, ok := d.parties[id]
	if !ok {
		return api.Party{}, notFound("party", id)
	}
	return api.Party{ID: id, Party: party}, nil
}

// Parties lists the parties by id.
func (s *Service) Parties(ctx context.Context, _ Caller, request api.Page) (api.Parties, error) {
	d, err := s.parties.get(ctx)
	if err != nil {
		return api.Parties{}, err
	}
	page := pageOf(request)
	var after string
	if err := page.Position(&after); err != nil {
		return api.Parties{}, err
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(d.parties)), func(id string) bool { return id <= after })
	ids, next, err := budget.Cut(page, ids, func(id string) string { return id })
	parties := views(ids, func(id string) api.Party { return api.Party{ID: id, Party: d.parties[id]} })
	return api.Parties{Parties: parties, Next: textOrNull(next)}, err
}

// DeleteParty ends all trust in a party. Its history stays.
func (s *Service) DeleteParty(ctx context.Context, caller Caller, id string) error {
	if _, err := s.Party(ctx, caller, id); err != nil {
		return err
	}
	return s.parties.change(ctx, s.ledger, budget.SetupChange{
		Type: "party.deleted", Actor: caller.actor(), Subject: id,
		Statements: []budget.Statement{{SQL: `DELETE FROM parties WHERE id = $1`, Args: []any{id}}},
	})
}
