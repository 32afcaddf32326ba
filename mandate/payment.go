package mandate

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Version is the version of AP2 that this package implements.
const Version = "0.2"

// Payment is what a closed Payment Mandate asks to pay.
type Payment struct {
	TransactionID string     `json:"transaction_id"` // the hash of the checkout JWT
	Payee         Merchant   `json:"payee"`
	Amount        Amount     `json:"payment_amount"`
	Instrument    Instrument `json:"payment_instrument"`
	PISP          *PISP      `json:"pisp,omitzero"`
	ExecutionDate time.Time  `json:"execution_date,omitzero"` // zero or past means at once; a bare date is assessed as its first allowed instant
}

// Merchant is a payee. Money routes by ID; anyone can copy a name or a website.
type Merchant struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Website string `json:"website,omitempty"`
}

// Instrument names a means of payment, and holds no secret.
type Instrument struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
}

// PISP is a payment initiation service provider.
type PISP struct {
	LegalName  string `json:"legal_name"`
	BrandName  string `json:"brand_name"`
	DomainName string `json:"domain_name"`
}

// References are the three hashes by which receipts name a presented mandate.
type References struct {
	SDHash       string `json:"sd_hash"`      // the final SD-JWT by its _sd_alg: the specification's form
	JWT          string `json:"jwt"`          // SHA-256 of the final JWT alone: the form of AP2's SDK
	Presentation string `json:"presentation"` // SHA-256 of the whole token
}

func validateTransactionID(id string) error { return validateID("the hash", id) }

func (m Merchant) validate() error {
	return cmp.Or(validateID("id", m.ID), requireText("name", m.Name), validateText("website", m.Website))
}

func (i Instrument) validate() error {
	return cmp.Or(validateID("id", i.ID), validateID("type", i.Type), validateText("description", i.Description))
}

func (p PISP) validate() error {
	return cmp.Or(requireText("legal_name", p.LegalName), requireText("brand_name", p.BrandName), requireText("domain_name", p.DomainName))
}

func (i Instrument) same(other Instrument) bool { return i.ID == other.ID && i.Type == other.Type }

func (m Merchant) label() string {
	if m.ID == "" {
		return "the merchant at " + quote(m.Website)
	}
	return quote(m.ID)
}

func (i Instrument) label() string { return quote(i.ID) + " of type " + quote(i.Type) }

func (p PISP) label() string {
	return fmt.Sprintf("%s (%s, %s)", quote(p.LegalName), quote(p.BrandName), quote(p.DomainName))
}

const maxIDBytes = 512

func validateID(name, id string) error {
	if len(id) > maxIDBytes {
		return fmt.Errorf("%s has %d bytes, and the limit is %d", name, len(id), maxIDBytes)
	}
	return requireText(name, id)
}

func validateOptionalID(name, id string) error {
	if id == "" {
		return nil
	}
	return validateID(name, id)
}

func requireText(name, text string) error {
	if text == "" {
		return fmt.Errorf("%s is missing or empty", name)
	}
	return validateText(name, text)
}

func validateText(name, text string) error {
	if strings.Contains(text, "\x00") {
		return fmt.Errorf("%s holds the character U+0000", name)
	}
	return nil
}

func validateEach[T any](values []T, validate func(T) error) error {
	for _, value := range values {
		if err := validate(value); err != nil {
			return err
		}
	}
	return nil
}
