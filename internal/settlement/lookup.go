package settlement

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	// maxQueryBytes fits the 8 KB that proxies commonly allow a request line.
	maxQueryBytes = 7000
	// lookupsAtOnce overlaps the service's work with ours, and leaves it room for payments.
	lookupsAtOnce = 2
)

// A match is a row and the attempts that it names. One with no line is an attempt that has no row.
type match struct {
	Row     row
	Charges []api.Charge
}

// find tries each row's names in turn, and then its payment id, until one fits.
func (c *Comparison) find(ctx context.Context, rows []row) ([]match, error) {
	matches := make([]match, len(rows))
	for i, r := range rows {
		matches[i].Row = r
	}
	for turn, f := range idFields {
		waiting := map[string][]*match{}
		for i := range matches {
			if m := &matches[i]; len(m.Charges) == 0 {
				key := m.Row.key(turn)
				waiting[key] = append(waiting[key], m)
			}
		}
		delete(waiting, "")
		found, err := c.lookUp(ctx, f, slices.Sorted(maps.Keys(waiting)))
		if err != nil {
			return nil, err
		}
		for _, charge := range found {
			for _, m := range waiting[charge.FoundBy] {
				m.Charges = append(m.Charges, charge)
			}
		}
	}
	return matches, nil
}

func (r *row) key(turn int) string {
	switch {
	case idFields[turn] == paymentField:
		return r.PaymentID
	case turn < len(r.Names):
		return r.Names[turn]
	}
	return ""
}

func (c *Comparison) lookUp(ctx context.Context, f field, keys []string) ([]api.Charge, error) {
	queries := splitForURL(keys)
	found := make([][]api.Charge, len(queries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lookupsAtOnce)
	for i, keys := range queries {
		lookup := api.ChargeLookup{Processor: c.job.Processor, Names: keys}
		if f == paymentField {
			lookup.Names, lookup.PaymentIDs = nil, keys
		}
		group.Go(func() error {
			reply, err := c.job.Service.LookUpCharges(ctx, lookup)
			found[i] = reply.Charges
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(found...), err
}

func splitForURL(keys []string) (queries [][]string) {
	room := 0
	for _, key := range keys {
		size := len(url.QueryEscape(key)) + len("%22%22%2C")
		if size > room {
			queries, room = append(queries, nil), maxQueryBytes
		}
		queries[len(queries)-1] = append(queries[len(queries)-1], key)
		room -= size
	}
	return queries
}
