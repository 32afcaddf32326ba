package mandate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// A Clause is one preset or constraint of an open mandate, in plain words.
type Clause struct {
	Type string `json:"type"` // such as "payment.budget", or "preset"
	Text string `json:"text"` // a sentence, which may quote what the signer wrote
	// Undisclosed counts the digests in it that the chain did not open: hidden entries, or decoys.
	Undisclosed int `json:"undisclosed,omitzero"`
}

// Describe puts the open Payment Mandate with this id into words. It verifies nothing, so it is
// for a chain that was accepted. The terms are those it was accepted with, and settle its budget's units.
func Describe(chain, id string, terms Terms) ([]Clause, error) {
	content, err := contentIn(chain, id)
	if err != nil {
		return nil, err
	}
	m := readOpen(content, payments)
	if m.fault != nil {
		return nil, m.fault
	}
	var clauses []Clause
	for _, p := range m.presets {
		member := strings.ReplaceAll(strings.TrimPrefix(p.member, "payment_"), "_", " ")
		clauses = append(clauses, Clause{Type: "preset", Text: fmt.Sprintf("The %s is fixed as %s.", member, p.value)})
	}
	for i, c := range m.constraints {
		hidden := withheldIn(content, "constraints", strconv.Itoa(i), "allowed")
		clauses = append(clauses, Clause{Type: c.Type(), Text: inWords(c, terms) + undisclosed(hidden), Undisclosed: hidden})
	}
	if terms.Budget == nil && terms.Frequency == "" {
		clauses = append(clauses, Clause{Type: "single_use", Text: "It pays once, as it has neither a budget nor a recurrence."})
	}
	if hidden := withheldIn(content) + withheldIn(content, "constraints"); hidden > 0 {
		clauses = append(clauses, Clause{Type: "undisclosed", Text: "Its issuer pads mandates with decoys." + undisclosed(hidden), Undisclosed: hidden})
	}
	return clauses, nil
}

func contentIn(chain, id string) (sdjwt.Content, error) {
	parts, err := sdjwt.Split(chain)
	if err != nil {
		return sdjwt.Content{}, refusalOf(err)
	}
	links, err := parts.Parse(0)
	if err != nil {
		return sdjwt.Content{}, refusalOf(err)
	}
	for _, l := range links {
		if content, carries := l.Payload(); carries && l.ID() == id && content.Members.Text("vct") == payments.open {
			return content, nil
		}
	}
	return sdjwt.Content{}, fmt.Errorf("the chain has no open Payment Mandate with the id %s", quote(id))
}

func withheldIn(content sdjwt.Content, path ...string) (count int) {
	for _, at := range content.Withheld {
		if slices.Equal(at, path) {
			count++
		}
	}
	return count
}

func undisclosed(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return " 1 entry was not disclosed."
	}
	return fmt.Sprintf(" %d entries were not disclosed.", count)
}

func inWords(constraint Constraint, terms Terms) string {
	switch c := constraint.(type) {
	case AmountRange:
		if c.Min == 0 {
			return fmt.Sprintf("Each payment is at most %s.", Amount{c.Max, c.Currency})
		}
		return fmt.Sprintf("Each payment is between %s and %s.", Amount{c.Min, c.Currency}, Amount{c.Max, c.Currency})
	case BudgetLimit:
		if b := terms.Budget; b != nil {
			return fmt.Sprintf("All payments add up to at most %s.", b.amount(b.Max))
		}
	case AllowedPayees:
		return "It pays only " + oneOf(c.Allowed, func(m Merchant) string { return named(m.Name, cmp.Or(m.ID, m.Website)) })
	case AllowedInstruments:
		return "It pays only with " + oneOf(c.Allowed, func(i Instrument) string { return named(i.Description, i.ID) })
	case AllowedPISPs:
		return "It pays only through " + oneOf(c.Allowed, func(p PISP) string { return named(p.LegalName, p.DomainName) })
	case Recurrence:
		return c.inWords()
	case ExecutionWindow:
		return c.inWords()
	case CheckoutReference:
		return fmt.Sprintf("It pays only for orders under the open Checkout Mandate %s.", c.ConditionalTransactionID)
	}
	return constraint.Type() + " applies."
}

// named keeps the id beside a name, since only the id is enforced.
func named(name, id string) string {
	if name == "" {
		return id
	}
	return name + " (" + id + ")"
}

func oneOf[T any](entries []T, name func(T) string) string {
	if len(entries) == 0 {
		return "those on its list."
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = name(entry)
	}
	return strings.Join(names, " or ") + "."
}

var periodsInWords = map[Frequency]string{
	OnDemand: "whenever the agent asks", Daily: "once a day", Weekly: "once a week", Biweekly: "once in two weeks",
	Monthly: "once a month", Quarterly: "once a quarter", Annually: "once a year",
}

func (c Recurrence) inWords() string {
	text := "It may be used " + periodsInWords[c.Frequency]
	switch {
	case c.MaxOccurrences == nil:
		return text + "."
	case *c.MaxOccurrences == 1:
		return text + ", and only once in all."
	}
	return fmt.Sprintf("%s, at most %d times in all.", text, *c.MaxOccurrences)
}

func (c ExecutionWindow) inWords() string {
	text := "Payments may be made at any time"
	if c.NotBefore != nil {
		text += " from " + c.NotBefore.String()
	}
	if c.NotAfter != nil {
		text += " up to " + c.NotAfter.String()
	}
	return text + "."
}
