package verifier

import (
	"net/http"
	"slices"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Caller is the holder of an API key.
type Caller struct {
	KeyID   string
	Role    api.Role
	Client  string
	Account string // the only account that it may reach; "" if it is not confined
}

// serviceActor is how the history names the service itself.
const serviceActor = "service"

// actor is how the history names the caller.
func (c Caller) actor() string { return string(c.Role) + ":" + c.Client }

func (c Caller) reaches(account string) bool { return c.Account == "" || c.Account == account }

// within returns the account that a request means: the one that it names, or else the key's.
func (c Caller) within(named string) (string, error) {
	if named == "" {
		return c.Account, nil
	}
	if !c.reaches(named) {
		return "", api.NewProblem(http.StatusForbidden, "forbidden", "this key is confined to account %q, and cannot reach %q", c.Account, named)
	}
	return named, nil
}

// withinOne is within for a request that needs an account.
func (c Caller) withinOne(named string) (string, error) {
	if named == "" && c.Account == "" {
		return "", api.BadRequest("account is required, since this key is not confined to one")
	}
	return c.within(named)
}

// Unconfined fails for a key that may not touch what all accounts share.
func (c Caller) Unconfined() error {
	if c.Account != "" {
		return api.NewProblem(http.StatusForbidden, "forbidden", "this key is confined to account %q", c.Account)
	}
	return nil
}

// as returns the client if it has this role, and otherwise "", which a filter ignores.
func (c Caller) as(role api.Role) string {
	if c.Role != role {
		return ""
	}
	return c.Client
}

func (c Caller) seesAttempt(a *budget.Attempt) bool {
	return c.reaches(a.Account) &&
		(c.Role != api.Agent || c.Client == a.Client) &&
		(c.Role != api.Processor || c.Client == a.Processor)
}

func (c Caller) seesMandate(m *budget.Mandate) bool {
	return c.reaches(m.Account) && (c.Role != api.Agent || slices.Contains(m.Clients, c.Client))
}
