package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// marks are the JSON Pointers of a part's disclosures and withheld digests.
type marks struct{ disclosed, withheld map[string]bool }

// place is where a value stands, and what the objects around it say about money.
type place struct {
	path     sdjwt.Path
	currency string
	inBudget bool
}

func (p place) at(name string) place {
	p.path = append(slices.Clip(p.path), name)
	return p
}

func (m marks) node(name string, value jsontext.Value, at place) node {
	n := node{text: name}
	switch {
	case name == "jwk" && keyName(value) != "":
		n.text += ": " + keyName(value)
	case name == "checkout_jwt":
		n = nestedJWT(name, value)
	case value.Kind() == '{':
		n.children = m.members(value, at)
	case value.Kind() == '[':
		n.children = m.elements(value, at)
	default:
		n.text += ": " + string(value) + at.meaning(name, string(value))
	}
	pointer := at.path.String()
	if m.disclosed[pointer] {
		n.text += "  [disclosed]"
	}
	if m.withheld[pointer] {
		n.children = append(n.children, node{text: "[withheld: digests of hidden values, or decoys]"})
	}
	return n
}

func (m marks) members(value jsontext.Value, at place) (children []node) {
	members, _ := jose.ParseObject(value) // parsing the token has checked it
	if currency := members.Text("currency"); mandate.ValidCurrency(currency) {
		at.currency = currency
	}
	at.inBudget = members.Text("type") == mandate.BudgetLimit{}.Type()
	for _, member := range members {
		children = append(children, m.node(string(member.Name), member.Value, at.at(string(member.Name))))
	}
	return children
}

func (m marks) elements(value jsontext.Value, at place) (children []node) {
	var elements []jsontext.Value
	_ = json.Unmarshal(value, &elements) // parsing the token has checked it
	for i, element := range elements {
		children = append(children, m.node(fmt.Sprintf("[%d]", i), element, at.at(strconv.Itoa(i))))
	}
	return children
}

func keyName(value jsontext.Value) string {
	key, err := jose.ParsePublicKey(value)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("thumbprint %s, kid %q", key.Thumbprint(), key.ID())
}

func nestedJWT(name string, value jsontext.Value) node {
	part, err := readJWT(string(jose.Unquote(value)))
	if err != nil {
		return node{text: name + ": " + string(value)}
	}
	return node{name, part.tree().children}
}

// meaning spells out a number that is a time or money.
func (p place) meaning(name, number string) string {
	whole, _, hasPoint := strings.Cut(number, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	money := mandate.Amount{Minor: n, Currency: p.currency}
	switch {
	case err != nil || strings.ContainsAny(number, "eE"):
		return ""
	case name == "iat" || name == "nbf" || name == "exp":
		return " (" + time.Unix(n, 0).UTC().Format(time.RFC3339) + ")"
	case p.currency == "" || !slices.Contains([]string{"amount", "min", "max", "price"}, name):
		return ""
	case p.inBudget && hasPoint:
		return fmt.Sprintf(" (%s %s, unless the issuer's budget_units is minor)", p.currency, number)
	case p.inBudget:
		return fmt.Sprintf(" (%s, unless the issuer's budget_units is major)", money)
	case hasPoint:
		return ""
	}
	return fmt.Sprintf(" (%s)", money)
}
