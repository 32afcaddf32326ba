package verifier

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Enrol makes a processor that always redeems, for exactly these payees. It adds the key to those of the other replicas.
func (h ChargerHost) Enrol(ctx context.Context, id string, payees []string, key *sdjwt.PublicKey) error {
	// A refusal that we sign reads as a failed payment, and anyone can ask for one.
	if key.Thumbprint() == h.config.SigningKey.Public().Thumbprint() {
		return fmt.Errorf("processor %q needs a receipt key of its own, not the service's signing key", id)
	}
	var tried string
	var failed error
	for {
		stored, err := h.storedParty(ctx, id)
		if err != nil {
			return err
		}
		if failed != nil && stored == tried { // it was not another replica that got in the way
			return failed
		}
		if tried, failed = stored, h.enrolOver(ctx, id, stored, payees, key); failed == nil {
			_, err = h.parties.get(ctx)
			return err
		}
	}
}

// storedParty returns a party's settings as they are stored, or the JSON null.
func (h ChargerHost) storedParty(ctx context.Context, id string) (settings string, err error) {
	err = h.pool.QueryRow(ctx, `SELECT coalesce((SELECT settings::text FROM parties WHERE id = $1), 'null')`, pgx.QueryExecModeCacheDescribe, id).Scan(&settings)
	return settings, budget.Unavailable(err)
}

// enrolOver fails on the primary key if the party is no longer as stored, so that replicas which start together lose no key.
func (h ChargerHost) enrolOver(ctx context.Context, id, stored string, payees []string, key *sdjwt.PublicKey) error {
	settings, err := settingsWithKey(id, stored, payees, key)
	if err != nil || string(settings) == stored {
		return err
	}
	return h.parties.change(ctx, h.ledger, budget.SetupChange{
		Type: "party.put", Actor: Caller{Role: api.Processor, Client: id}.actor(), Subject: id, Setup: settings,
		Statements: []budget.Statement{
			{SQL: `DELETE FROM parties WHERE id = $1 AND settings::text = $2`, Args: []any{id, stored}},
			{SQL: `INSERT INTO parties (id, settings) VALUES ($1, $2)`, Args: []any{id, string(settings)}},
		},
	})
}

func settingsWithKey(id, stored string, payees []string, key *sdjwt.PublicKey) ([]byte, error) {
	var old mandate.Party
	if err := json.Unmarshal([]byte(stored), &old); err != nil {
		return nil, err
	}
	if old.Role != "" && old.Role != mandate.Processor {
		return nil, fmt.Errorf("party %q has the role %s, and the built-in processor needs its id", id, old.Role)
	}
	var keys []*sdjwt.PublicKey
	if old.JWKS != nil {
		keys = old.JWKS.Keys
	}
	if !slices.ContainsFunc(keys, func(k *sdjwt.PublicKey) bool { return k.Thumbprint() == key.Thumbprint() }) {
		keys = append(keys, key)
	}
	party := mandate.Party{Role: mandate.Processor, JWKS: &sdjwt.KeySet{Keys: keys}, Payees: payees, Redeems: true}
	if _, err := mandate.NewTrust(map[string]mandate.Party{id: party}); err != nil { // it would stop every payment
		return nil, err
	}
	return json.Marshal(party)
}
