package verifier

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/internal/jwks"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// A directory is all the parties at one moment.
type directory struct {
	parties map[string]mandate.Party
	sources map[string]*jwks.Source // by jwks_uri

	mu        sync.Mutex
	trusted   *mandate.Trust
	trustedAt int64 // the count of fetched changes that it includes
	fetched   func() int64
}

func (s *Service) loadDirectory(ctx context.Context, old *directory) (*directory, error) {
	d := &directory{parties: map[string]mandate.Party{}, sources: map[string]*jwks.Source{}, fetched: s.keyChanges.Load}
	var id string
	var settings []byte
	rows, _ := s.pool.Query(ctx, `SELECT id, settings FROM parties`) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&id, &settings}, func() error {
		var party mandate.Party
		err := json.Unmarshal(settings, &party)
		d.parties[id] = party
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, party := range d.parties {
		switch uri := party.JWKSURI; {
		case uri == "" || d.sources[uri] != nil:
		case old != nil && old.sources[uri] != nil:
			d.sources[uri] = old.sources[uri]
		default:
			d.sources[uri] = jwks.NewSource(uri, func() { s.keyChanges.Add(1) })
		}
	}
	return d, d.index()
}

// index makes the Trust, of the enrolled keys and those fetched so far.
func (d *directory) index() error {
	at, parties := d.fetched(), maps.Clone(d.parties)
	for id, party := range parties {
		if source := d.sources[party.JWKSURI]; source != nil {
			keys := source.Keys()
			if party.JWKS != nil {
				keys = slices.Concat(party.JWKS.Keys, keys)
			}
			party.JWKS = &sdjwt.KeySet{Keys: keys}
			parties[id] = party
		}
	}
	trust, err := mandate.NewTrust(parties)
	if err == nil {
		d.trusted, d.trustedAt = trust, at
	}
	return err
}

func (d *directory) trust() *mandate.Trust {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.trustedAt != d.fetched() {
		_ = d.index() // the same parties passed before, and fetched keys cannot make them fail
	}
	return d.trusted
}

// Lists speaks of processors only: a merchant lists payees too, but may not charge for them.
func (d *directory) Lists(party, payeeID string) bool {
	return d.parties[party].Role == mandate.Processor && d.trust().Lists(party, payeeID)
}

func (d *directory) AllRedeem(payeeID string) bool { return d.trust().AllRedeem(payeeID) }
