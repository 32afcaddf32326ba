package verifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mandated-ap2/mandated/internal/jwks"
	"github.com/mandated-ap2/mandated/mandate"
)

const (
	discoveryInterval = 500 * time.Millisecond
	// discoveryWait is how long a request waits for keys.
	discoveryWait = 4 * time.Second
	maxFetches    = 16
)

// errKeysUnavailable is an outage of someone else's, and so never a refusal.
var errKeysUnavailable = errors.New("the keys at a party's jwks_uri cannot be fetched")

// refreshKeys fetches each key set that is new, old or failing.
func (s *Service) refreshKeys(ctx context.Context) error {
	d, err := s.parties.get(ctx)
	if err != nil {
		return err
	}
	var fetches errgroup.Group
	fetches.SetLimit(maxFetches)
	for id, party := range d.parties {
		if source := d.sources[party.JWKSURI]; source != nil && source.Due(time.Now()) {
			fetches.Go(func() error {
				if err := source.Refresh(ctx); err != nil && ctx.Err() == nil {
					s.config.Log.Warn("cannot fetch a party's jwks_uri", "party", id, "error", err)
				}
				return nil
			})
		}
	}
	return fetches.Wait()
}

// withKeys runs a verification, and again with fresh keys if it failed for want of
// one that a party may have published. check returns that refusal, and its payee if it has one.
func (d *directory) withKeys(ctx context.Context, check func(*mandate.Trust) (*mandate.Refusal, string)) error {
	var asked []mandate.KeyQuery // one presentation can need the keys of several parties
	var outage error
	for {
		refusal, payeeID := check(d.trust())
		switch {
		case refusal == nil || refusal.Unmatched == nil || len(d.sources) == 0:
			return nil
		case len(asked) > 0 && asked[len(asked)-1] == *refusal.Unmatched, len(asked) == maxKeyQueries:
			return outage
		}
		asked = append(asked, *refusal.Unmatched)
		outage = d.discover(ctx, *refusal.Unmatched, payeeID)
	}
}

// maxKeyQueries is the issuers of the two mandates, and the merchant.
const maxKeyQueries = 3

// discover refetches the key sets that could answer a query, and fails if one that lacks the key cannot be had.
func (d *directory) discover(ctx context.Context, query mandate.KeyQuery, payeeID string) error {
	ctx, cancel := context.WithTimeout(ctx, discoveryWait)
	defer cancel()
	var fetches errgroup.Group
	fetches.SetLimit(maxFetches)
	// Only the refusal of a chain's root leaves the sender free to try the same again.
	final := query.Role != mandate.Issuer || payeeID != ""
	for id, party := range d.parties {
		source := d.sources[party.JWKSURI]
		otherIss := party.Iss != "" && query.Iss != "" && party.Iss != query.Iss
		otherPayee := query.Role == mandate.MerchantRole && payeeID != "" && !d.trust().Lists(id, payeeID)
		if source != nil && party.Role == query.Role && !otherIss && !otherPayee {
			fetches.Go(func() error { return demand(ctx, id, source, query.KeyID, final) })
		}
	}
	return fetches.Wait()
}

func demand(ctx context.Context, party string, source *jwks.Source, kid string, final bool) error {
	err := ctx.Err()
	if err == nil {
		err = source.Demand(ctx)
	}
	if err == nil || source.Has(kid) || (errors.Is(err, jwks.ErrThrottled) && !final) {
		return nil
	}
	return fmt.Errorf("%w: party %q: %w", errKeysUnavailable, party, err)
}

// verifyWithKeys is withKeys for a verification whose refusal is its error.
func verifyWithKeys[T any](ctx context.Context, d *directory, verify func(*mandate.Trust) (T, error)) (result T, err error) {
	outage := d.withKeys(ctx, func(trust *mandate.Trust) (*mandate.Refusal, string) {
		result, err = verify(trust)
		refusal, _ := errors.AsType[*mandate.Refusal](err)
		return refusal, ""
	})
	return result, cmp.Or(outage, err)
}
