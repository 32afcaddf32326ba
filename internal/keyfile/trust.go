package keyfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Trust reads a JSON object of party id to party, or else a JWK, a JWK Set or PEM as the keys of one issuer.
func Trust(text []byte) (*mandate.Trust, error) {
	read := oneIssuer
	if holdsParties(text) {
		read = offlineParties
	}
	parties, err := read(text)
	if err != nil {
		return nil, err
	}
	return mandate.NewTrust(parties)
}

// holdsParties goes by the kinds of the values, since a party may be called "keys" or "kty".
func holdsParties(text []byte) bool {
	members, err := jose.ParseObject(text)
	return err == nil && members.Get("kty").Kind() != '"' && members.Get("keys").Kind() != '['
}

func oneIssuer(text []byte) (map[string]mandate.Party, error) {
	keys, roots, err := publicKeys(text)
	return map[string]mandate.Party{"issuer": {Role: mandate.Issuer, JWKS: &sdjwt.KeySet{Keys: keys}, X509Roots: roots}}, err
}

func offlineParties(text []byte) (parties map[string]mandate.Party, err error) {
	if err := json.Unmarshal(text, &parties, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("it is not an object of party id to party: %w", err)
	}
	if len(parties) == 0 {
		return nil, errors.New("it names no party")
	}
	for _, id := range slices.Sorted(maps.Keys(parties)) {
		party := parties[id]
		if party.JWKSURI != "" && (party.JWKS == nil || len(party.JWKS.Keys) == 0) && len(party.X509Roots) == 0 {
			return nil, fmt.Errorf("party %q has only a jwks_uri, and nothing is fetched offline: download the key set and give it as jwks", id)
		}
	}
	return parties, nil
}
