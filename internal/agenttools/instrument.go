package agenttools

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// chooseInstrument asks the service each time, since cards come and go while an agent runs.
func (t *tools) chooseInstrument(ctx context.Context) (mandate.Instrument, error) {
	listed, err := t.Service.Instruments(ctx, t.Account)
	if err != nil {
		return mandate.Instrument{}, err
	}
	candidates := slices.DeleteFunc(listed.Instruments, func(in api.Instrument) bool { return t.Instrument != "" && in.ID != t.Instrument })
	if len(candidates) == 0 {
		return mandate.Instrument{}, mandate.Refuse(mandate.InstrumentUnknown, "the account %q has no instrument, or not the chosen one (%q)", t.Account, t.Instrument)
	}
	lists, err := instrumentLists(t.Signer.Mandate)
	// If the mandate allows none, the dry run says so of the first.
	chosen := candidates[max(0, slices.IndexFunc(candidates, lists.allow))]
	return mandate.Instrument{ID: chosen.ID, Type: chosen.Type}, err
}

type allowLists [][]mandate.Instrument

func (lists allowLists) allow(in api.Instrument) bool {
	names := func(entry mandate.Instrument) bool { return entry.ID == in.ID && entry.Type == in.Type }
	return !slices.ContainsFunc(lists, func(list []mandate.Instrument) bool { return !slices.ContainsFunc(list, names) })
}

// instrumentLists reads what each mandate of a chain allows. It only guides a choice, which the service judges.
func instrumentLists(chain string) (lists allowLists, _ error) {
	parts, err := sdjwt.Split(chain)
	if err != nil {
		return nil, err
	}
	links, err := parts.Parse(0)
	for _, link := range links {
		content, _ := link.Payload()
		lists = append(lists, listsIn(content)...)
	}
	return lists, err
}

func listsIn(content sdjwt.Content) (lists allowLists) {
	var preset mandate.Instrument
	if json.Unmarshal(content.Members.Get("payment_instrument"), &preset) == nil {
		lists = append(lists, []mandate.Instrument{preset})
	}
	var constraints []struct {
		Type string `json:"type"`
		mandate.AllowedInstruments
	}
	_ = json.Unmarshal(content.Members.Get("constraints"), &constraints) // a user credential has none
	for _, c := range constraints {
		if c.Type == c.AllowedInstruments.Type() {
			lists = append(lists, c.Allowed)
		}
	}
	return lists
}
