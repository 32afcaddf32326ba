package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Role is what a party's keys are trusted to sign.
type Role string

// A firm with two roles is two parties.
const (
	Issuer       Role = "issuer"    // the root of a chain
	Processor    Role = "processor" // Payment Receipts
	MerchantRole Role = "merchant"  // checkouts and Checkout Receipts
)

// BudgetUnits says how an issuer writes the max of payment.budget. If it is empty,
// a number with a decimal point is in major units, and any other in minor units.
type BudgetUnits string

// The two ways to write a budget of EUR 60.00.
const (
	MajorUnits BudgetUnits = "major" // 60
	MinorUnits BudgetUnits = "minor" // 6000
)

// AllPayees in a party's Payees lists every payee.
const AllPayees = "*"

// Party is someone whose signatures are trusted. A trust file is a JSON object of party id to Party.
type Party struct {
	Role Role          `json:"role"`
	JWKS *sdjwt.KeySet `json:"jwks,omitzero"`
	// JWKSURI is where the keys are published. This package fetches nothing: the caller puts them in JWKS.
	JWKSURI   string   `json:"jwks_uri,omitempty"`
	X509Roots []string `json:"x509_roots,omitempty"` // PEM certificates that a token's x5c may lead to
	Iss       string   `json:"iss,omitempty"`        // if set, a token's iss must be this or empty
	Payees    []string `json:"payees,omitempty"`     // the payee ids that a processor or merchant acts for

	BudgetUnits BudgetUnits `json:"budget_units,omitempty"` // issuers only
	Decoys      bool        `json:"decoys,omitzero"`        // issuers only: undisclosed digests never hide a limit
	Redeems     bool        `json:"redeems,omitzero"`       // processors only: it never charges without redeeming
	Website     string      `json:"website,omitempty"`      // merchants only
	StatusURL   string      `json:"status_url,omitempty"`   // processors only: where it answers about an unknown attempt

	CheckoutURL string `json:"checkout_url,omitempty"` // merchants only: where it signs a cart's checkout
	CompleteURL string `json:"complete_url,omitempty"` // merchants only: where it takes a token and places the order
}

// Validate reports the first thing that keeps the party from being enrolled.
func (p Party) Validate() error {
	return cmp.Or(p.validateSettings(), p.validateURLs(), p.validateKeys(), p.validatePayees(), validateOptionalID("iss", p.Iss), validateOptionalID("website", p.Website))
}

func (p Party) validateSettings() error {
	switch {
	case p.Role != Issuer && p.Role != Processor && p.Role != MerchantRole:
		return fmt.Errorf("role is %s, and must be issuer, processor or merchant", quote(string(p.Role)))
	case p.BudgetUnits != "" && p.BudgetUnits != MajorUnits && p.BudgetUnits != MinorUnits:
		return fmt.Errorf("budget_units is %s, and must be major or minor", quote(string(p.BudgetUnits)))
	case p.Role != Issuer && (p.BudgetUnits != "" || p.Decoys):
		return fmt.Errorf("budget_units and decoys are settings of an issuer, and the role is %s", p.Role)
	case p.Role != Processor && p.Redeems:
		return fmt.Errorf("redeems is a setting of a processor, and the role is %s", p.Role)
	case p.Role != MerchantRole && p.Website != "":
		return fmt.Errorf("website is a setting of a merchant, and the role is %s", p.Role)
	}
	return nil
}

func (p Party) validateURLs() error {
	return cmp.Or(
		p.validateURL("status_url", p.StatusURL, Processor),
		p.validateURL("checkout_url", p.CheckoutURL, MerchantRole),
		p.validateURL("complete_url", p.CompleteURL, MerchantRole),
	)
}

func (p Party) validateURL(name, rawURL string, of Role) error {
	switch err := CheckURL(rawURL); {
	case rawURL == "":
	case p.Role != of:
		return fmt.Errorf("%s is a setting of a %s, and the role is %s", name, of, p.Role)
	case err != nil:
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

func (p Party) validatePayees() error {
	switch {
	case p.Role == Issuer && len(p.Payees) > 0:
		return errors.New("payees is a setting of a processor or merchant, and the role is issuer")
	case p.Role != Issuer && len(p.Payees) == 0:
		return fmt.Errorf(`a %s needs payees: the ids that it acts for, or ["*"] for all`, p.Role)
	}
	return validateEach(p.Payees, func(payee string) error { return validateID("an id in payees", payee) })
}

func (p Party) validateKeys() error {
	if len(p.keys()) == 0 && p.JWKSURI == "" && len(p.X509Roots) == 0 {
		return errors.New("a party needs keys: give jwks, jwks_uri or x509_roots")
	}
	if slices.Contains(p.keys(), nil) {
		return errors.New("jwks holds null in place of a key")
	}
	for i, root := range p.X509Roots {
		if _, err := parseRoots(root); err != nil {
			return fmt.Errorf("x509_roots[%d] %w", i, err)
		}
	}
	if err := CheckURL(p.JWKSURI); err != nil && p.JWKSURI != "" {
		return fmt.Errorf("jwks_uri %w", err)
	}
	return nil
}

func (p Party) keys() []*sdjwt.PublicKey {
	if p.JWKS == nil {
		return nil
	}
	return p.JWKS.Keys
}

// CheckURL reports whether a URL is fit to be called: https, or http on loopback, with no user info.
// The error reads on from the name of the setting, and leaves out the URL, which may hold a secret.
func CheckURL(rawURL string) error {
	if u, err := url.Parse(rawURL); err != nil || u.Hostname() == "" || u.User != nil || !securelyReached(u) {
		return errors.New("must be an https URL, or an http one on loopback, with no user name or password")
	}
	return nil
}

func securelyReached(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address, which is not loopback
	return u.Scheme == "https" || (u.Scheme == "http" && (u.Hostname() == "localhost" || address.IsLoopback()))
}
