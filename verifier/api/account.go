package api

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Account is whose money a payment spends. A request may leave out the id.
type Account struct {
	ID          string       `json:"id,omitempty"`
	Signers     []Signer     `json:"signers" validate:"required,max=1000,dive"`
	Instruments []Instrument `json:"instruments" validate:"required,max=1000,unique=ID,dive"`
	Limits      Limits       `json:"limits,omitzero"`
}

// A Signer is an issuer that may sign for an account, perhaps only for one of its customers.
type Signer struct {
	Issuer  string `json:"issuer" validate:"required,id"`
	Subject string `json:"subject,omitempty" validate:"id"`
	Holder  string `json:"holder,omitempty" validate:"id"`
}

// An Instrument is a means of payment. No reply has its credential.
type Instrument struct {
	ID         string     `json:"id" validate:"required,id,nocard=whole"`
	Type       string     `json:"type" validate:"required,id"`
	Label      string     `json:"label,omitempty" validate:"id,nocard"`
	Credential Credential `json:"credential,omitzero" validate:"dive,keys,required,id,endkeys,required,note,nocard"`
}

// A Credential maps a processor's id, or "*" for any, to its provider's token.
// Nil keeps what is stored, and an empty map (JSON null) removes it.
type Credential map[string]string

// MarshalJSONTo writes null, one token for any processor, or the map.
func (c Credential) MarshalJSONTo(out *jsontext.Encoder) error {
	if token, ok := c["*"]; ok && len(c) == 1 {
		return out.WriteToken(jsontext.String(token))
	}
	if len(c) == 0 {
		return out.WriteToken(jsontext.Null)
	}
	return json.MarshalEncode(out, map[string]string(c))
}

// UnmarshalJSON reads any of the three forms. Its error never repeats the value.
func (c *Credential) UnmarshalJSON(text []byte) error {
	var token string
	switch {
	case string(text) == "null":
		*c = Credential{}
	case json.Unmarshal(text, &token) == nil:
		*c = Credential{"*": token}
	case json.Unmarshal(text, (*map[string]string)(c)) != nil:
		return errors.New("a credential is a string, an object of processor id to string, or null")
	}
	return nil
}

// Accounts is one page of accounts.
type Accounts struct {
	Accounts []Account `json:"accounts"`
	Next     *string   `json:"next"`
}

// Instruments is what an agent may know of an account.
type Instruments struct {
	Instruments []Instrument `json:"instruments"`
}
