// Package mint turns what is typed at a shell into mandates and checkouts.
package mint

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Extend signs content as the next link of chain, or as a root if chain is empty.
func Extend(chain string, key *sdjwt.PrivateKey, content mandate.Content, binding sdjwt.Binding) (string, error) {
	if chain == "" {
		return mandate.Issue(key, content)
	}
	holder, err := holderOf(chain)
	if err != nil {
		return "", err
	}
	if want, got := holder.Thumbprint(), key.Public().Thumbprint(); want != got {
		return "", fmt.Errorf("the chain is for the key with thumbprint %s, and the signing key has %s", want, got)
	}
	return mandate.Delegate(chain, key, content, binding)
}

// holderOf returns the key that may sign the next link.
func holderOf(chain string) (*sdjwt.PublicKey, error) {
	parts, err := sdjwt.Split(chain)
	if err != nil {
		return nil, err
	}
	last, err := sdjwt.Parse(parts.Last())
	if err != nil {
		return nil, err
	}
	content, isMandate := last.Payload()
	if !isMandate {
		content = last.Claims()
	}
	var cnf struct {
		JWK *sdjwt.PublicKey `json:"jwk"`
	}
	if json.Unmarshal(content.Members.Get("cnf"), &cnf) != nil || cnf.JWK == nil {
		return nil, errors.New("the chain does not end in an open mandate or a user credential")
	}
	return cnf.JWK, nil
}

// DiscloseFor hides the merchants and items of an open Checkout Mandate that the cart does not need.
func DiscloseFor(chain string, cart *mandate.Checkout) (string, error) {
	chain, err := mandate.Disclose(chain, mandate.Payment{Payee: cart.Merchant})
	if err != nil {
		return "", err
	}
	bought := make(map[string]bool, len(cart.LineItems))
	for _, line := range cart.LineItems {
		bought[line.Item.ID] = true
	}
	return sdjwt.Present(chain, func(d sdjwt.Disclosure) bool {
		var item mandate.AcceptableItem
		isItem := len(d.Path) > 1 && d.Path[len(d.Path)-2] == "acceptable_items" && json.Unmarshal(d.Value, &item) == nil
		return !isItem || bought[item.ID]
	})
}
