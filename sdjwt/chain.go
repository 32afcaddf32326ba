package sdjwt

import (
	"strconv"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// Chain is a token that verified from its root to its end.
type Chain struct {
	Links      []*Link // the root first
	KeyBinding *JWT    // nil if there is none
}

// Verify checks a delegate chain or a plain SD-JWT. It reads every link, and so
// applies the limits, before it checks any signature.
//
// A KB-JWT after a lone root is verified but not demanded: a caller that
// requires key binding there checks that [Chain.KeyBinding] is set.
func Verify(token string, trust TrustFunc) (*Chain, error) {
	parts, err := Split(token)
	if err != nil {
		return nil, err
	}
	unverified, err := parts.Parse(0)
	if err != nil {
		return nil, err
	}
	links := make([]*Link, len(unverified))
	links[0], err = VerifyRoot(unverified[0], trust)
	for i := 1; i < len(links) && err == nil; i++ {
		links[i], err = links[i-1].VerifyHop(unverified[i])
	}
	if err != nil {
		return nil, err
	}
	keyBinding, err := links[len(links)-1].VerifyEnd(parts.KeyBinding)
	if err != nil {
		return nil, err
	}
	return &Chain{Links: links, KeyBinding: keyBinding}, nil
}

// Parse reads the links from index first on, without verifying them.
// An error names the link that it is about.
func (p Parts) Parse(first int) ([]*SDJWT, error) {
	links := make([]*SDJWT, 0, len(p.Links)-first)
	for i := first; i < len(p.Links); i++ {
		link, err := Parse(p.Links[i])
		if err != nil {
			return nil, jose.Within(linkName(i), err)
		}
		links = append(links, link)
	}
	return links, nil
}

func linkName(depth int) string {
	if depth == 0 {
		return "root"
	}
	return "hop " + strconv.Itoa(depth)
}
