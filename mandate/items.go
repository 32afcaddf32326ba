package mandate

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// RequiredItems says what is to be bought: the cart must fill every requirement, and hold nothing else.
type RequiredItems struct {
	Items []Requirement `json:"items"`
}

// Requirement is a quantity that any mix of the acceptable items may fill.
type Requirement struct {
	ID         string           `json:"id"`
	Acceptable []AcceptableItem `json:"acceptable_items"`
	Quantity   int64            `json:"quantity"`
}

// AcceptableItem names an [Item], and matches it by ID.
type AcceptableItem struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Type implements [Constraint].
func (RequiredItems) Type() string { return "checkout.line_items" }

// decodeRequiredItems refuses an unknown member of a requirement, which might be a limit such as a price.
func decodeRequiredItems(raw jsontext.Value) (Constraint, error) {
	var written struct {
		Items []map[string]jsontext.Value `json:"items"`
	}
	if err := json.Unmarshal(raw, &written); err != nil {
		return nil, plainJSONError(err)
	}
	for i, members := range written.Items {
		for name, value := range members {
			if name != "id" && name != "acceptable_items" && name != "quantity" && value.Kind() != 'n' {
				return nil, fmt.Errorf("items/%d %w", i, errUnknownMember)
			}
		}
	}
	return decodeAs[RequiredItems](raw)
}

var errUnknownMember = errors.New("has a member other than id, acceptable_items and quantity, which cannot be enforced")

func (c RequiredItems) validate() error {
	if len(c.Items) == 0 {
		return errors.New("items is empty")
	}
	var units int64
	for i, requirement := range c.Items {
		if err := validateQuantity(requirement.Quantity); err != nil {
			return fmt.Errorf("items/%d: %w", i, err)
		}
		if units += requirement.Quantity; units > MaxMinor {
			return fmt.Errorf("the quantities add up to more than %d", MaxMinor)
		}
	}
	return nil
}

func validateQuantity(quantity int64) error {
	if quantity < 1 || quantity > MaxMinor {
		return fmt.Errorf("quantity %d is not between 1 and %d", quantity, MaxMinor)
	}
	return nil
}

// size counts the units that are required, and the entries that could fill them.
func (c RequiredItems) size() (units int64, choices int) {
	for _, requirement := range c.Items {
		units, choices = units+requirement.Quantity, choices+len(requirement.Acceptable)
	}
	return units, choices
}

func (c RequiredItems) judge(r *review) Reason { return c.match(r.basket) }

func (c RequiredItems) match(b basket) Reason {
	// Comparing choices first keeps many small constraints from each costing as much as a large cart.
	units, choices := c.size()
	if b.fault != nil || units != b.units || choices < len(b.kinds) {
		return LineItems
	}
	n := network{nodes: make([]node, 0, len(b.kinds)+len(c.Items)), arcs: make([]arc, 0, 2*choices)}
	for _, kind := range b.kinds {
		n.add(-kind.quantity)
	}
	for _, requirement := range c.Items {
		from := n.add(requirement.Quantity)
		for _, item := range requirement.Acceptable {
			if to, inCart := b.index[item.ID]; inCart {
				n.connect(from, to)
			}
		}
	}
	balanced, decided := n.balance()
	return cmp.Or(unless(decided, TooLarge), unless(balanced, LineItems))
}

func (c RequiredItems) explain(r *review) string {
	if r.basket.fault != nil {
		return r.basket.fault.Error()
	}
	if id, found := c.firstUnacceptable(r.basket); found {
		return fmt.Sprintf("the cart has the item %s, which no requirement discloses as acceptable", quote(id))
	}
	units, _ := c.size()
	return fmt.Sprintf("the cart has a quantity of %d, and the mandate requires %d; each unit must fill a requirement that accepts it", r.basket.units, units)
}

func (c RequiredItems) firstUnacceptable(b basket) (id string, found bool) {
	acceptable := map[string]bool{}
	for _, requirement := range c.Items {
		for _, item := range requirement.Acceptable {
			acceptable[item.ID] = true
		}
	}
	for _, kind := range b.kinds {
		if !acceptable[kind.id] {
			return kind.id, true
		}
	}
	return "", false
}

// basket is a cart's lines, added up by item.
type basket struct {
	kinds []stock
	index map[string]int // into kinds, by id
	units int64
	fault error // why it can meet no requirements
}

type stock struct {
	id       string
	quantity int64
}

func newBasket(lines []LineItem) basket {
	b := basket{index: make(map[string]int, len(lines))}
	for i, line := range lines {
		if err := cmp.Or(requireText("item.id", line.Item.ID), validateQuantity(line.Quantity)); err != nil {
			return basket{fault: fmt.Errorf("line %d of the cart: %w", i+1, err)}
		}
		if b.units += line.Quantity; b.units > MaxMinor {
			return basket{fault: fmt.Errorf("the cart's quantities add up to more than %d", MaxMinor)}
		}
		if _, seen := b.index[line.Item.ID]; !seen {
			b.index[line.Item.ID], b.kinds = len(b.kinds), append(b.kinds, stock{id: line.Item.ID})
		}
		b.kinds[b.index[line.Item.ID]].quantity += line.Quantity
	}
	return b
}
