package sdjwt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Disclosure is a value that a holder may show or hide.
type Disclosure struct {
	Path  Path           // from the top of the SD-JWT's claims
	Value jsontext.Value // with the disclosures inside it in place
}

// Present returns chain with only those disclosures of its last link that keep
// accepts. Hiding one hides those inside it, about which keep is not asked.
func Present(chain string, keep func(Disclosure) bool) (string, error) {
	parts, last, err := openEnd(chain)
	if err != nil {
		return "", err
	}
	a := &assembler{tracing: true}
	if err := a.assemble(last); err != nil {
		return "", err
	}
	outermostFirst := slices.Clone(a.disclosures)
	slices.SortFunc(outermostFirst, func(x, y disclosure) int { return cmp.Compare(x.value.start, y.value.start) })
	kept, hiddenUpTo := make([]string, len(a.disclosures)), 0
	for _, d := range outermostFirst {
		switch {
		case d.value.start < hiddenUpTo:
		case keep(Disclosure{Path: d.path, Value: a.slice(d.value)}):
			kept[d.number-1] = d.encoded
		default:
			hiddenUpTo = d.value.end
		}
	}
	kept = slices.DeleteFunc(kept, func(encoded string) bool { return encoded == "" })
	return strings.TrimSuffix(parts.Token, last.text) + join(last.jwt.String(), kept), nil
}
