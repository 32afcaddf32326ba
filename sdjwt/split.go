package sdjwt

import (
	"strings"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// The limits past which a token is [TooLarge]. Below them, work is linear.
const (
	MaxHops        = 8    // after the root
	MaxDisclosures = 4096 // in a whole chain
	MaxDepth       = jose.MaxDepth
)

// Parts is the text of a chain, cut into pieces that have not been read.
type Parts struct {
	Token      string   // the whole, without surrounding white space
	Links      []string // the root, then each hop; each ends in "~"
	KeyBinding string   // the trailing KB-JWT, if any
}

// Split cuts a chain into its links, and applies the limits on their number and
// their disclosures. The pieces share token's memory: clone what will be kept.
func Split(token string) (Parts, error) {
	token = strings.Trim(token, " \t\r\n")
	end := strings.LastIndexByte(token, '~') + 1
	if end == 0 {
		return Parts{}, jose.Errorf(Malformed, `not an SD-JWT: it has no "~"`)
	}
	hops := strings.Count(token, "~~")
	if hops > MaxHops {
		return Parts{}, jose.Errorf(TooLarge, "%d hops after the root; the limit is %d", hops, MaxHops)
	}
	if err := checkDisclosureCount(strings.Count(token, "~") - 2*hops - 1); err != nil {
		return Parts{}, err
	}
	links := strings.SplitAfterN(token[:end], "~~", hops+1)
	for i := range hops {
		links[i] = strings.TrimSuffix(links[i], "~")
	}
	return Parts{Token: token, Links: links, KeyBinding: token[end:]}, nil
}

func checkDisclosureCount(n int) error {
	if n > MaxDisclosures {
		return jose.Errorf(TooLarge, "%d disclosures; the limit is %d", n, MaxDisclosures)
	}
	return nil
}

// Prefix returns the exact text of the first n links: itself a chain, or "" for none.
func (p Parts) Prefix(n int) string {
	length := max(n-1, 0)
	for _, link := range p.Links[:n] {
		length += len(link)
	}
	return p.Token[:length]
}

// Last returns the final link.
func (p Parts) Last() string { return p.Links[len(p.Links)-1] }
