package evidence

import (
	"fmt"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// noKeys stands in for the keys of a merchant of which only the website was relied on. Nothing fetches it.
const noKeys = "https://keys.invalid/"

// trustOf rebuilds the part of the trust store that a decision used. A key that a certificate
// vouched for is enrolled directly, so neither the root nor the certificate has to be valid still.
func trustOf(relied []mandate.Reliance) (*mandate.Trust, error) {
	parties := map[string]mandate.Party{}
	for _, r := range relied {
		party, known := parties[r.Party]
		if !known {
			party = mandate.Party{Role: r.Role, JWKS: &sdjwt.KeySet{}, JWKSURI: noKeys, BudgetUnits: r.BudgetUnits, Decoys: r.Decoys}
		}
		if r.Role != mandate.Issuer {
			party.Payees = []string{mandate.AllPayees} // it was relied on because it listed the payee
		}
		if r.Key != nil {
			party.JWKS.Keys = append(party.JWKS.Keys, r.Key)
		}
		if r.Website != "" {
			party.Website = r.Website
		}
		parties[r.Party] = party
	}
	return mandate.NewTrust(parties)
}

// replay assesses an event's presentation under the keys, audiences and time that it records.
func replay(d budget.EventData) (*mandate.Assessment, error) {
	trust, err := trustOf(d.Relied)
	if err != nil {
		return nil, fmt.Errorf("the recorded keys: %w", err)
	}
	rootIssuer := func(issuer string) bool { return issuer == d.Relied[0].Party }
	return new(mandate.Verifier).Assess(*d.Presentation, trust, mandate.Policy{Audiences: d.Audiences, Now: d.VerifiedAt, Prefer: rootIssuer})
}

// claimOf reads a claim of a receipt without verifying it. It is blank if there is none.
func claimOf(receipt, name string) string {
	jwt, err := sdjwt.ParseJWT(receipt)
	if err != nil {
		return ""
	}
	return jwt.Claims.Text(name)
}
