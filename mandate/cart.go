package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Checkout is a cart of UCP, the Universal Commerce Protocol. A merchant signs it as the checkout JWT.
type Checkout struct {
	ID        string     `json:"id"`
	Merchant  Merchant   `json:"merchant,omitzero"`
	Status    string     `json:"status"` // signed as "ready_for_complete" if empty
	Currency  string     `json:"currency"`
	LineItems []LineItem `json:"line_items"`
	Totals    []Total    `json:"totals"`
}

// LineItem is a quantity of one item in a [Checkout].
type LineItem struct {
	ID       string  `json:"id"`
	Item     Item    `json:"item"`
	Quantity int64   `json:"quantity"`
	Totals   []Total `json:"totals"`
}

// Item is something on sale, with its unit price in minor units.
type Item struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Price int64  `json:"price"`
}

// Total is a sum in minor units, of a type such as "subtotal", "tax" or [GrandTotal].
type Total struct {
	Type   string `json:"type"`
	Amount int64  `json:"amount"`
}

// GrandTotal is the type of the [Total] that is to be paid.
const GrandTotal = "total"

// Total returns what is to be paid, if the checkout shows that and a currency. Of several, the lowest counts.
func (c Checkout) Total() (total Amount, shown bool) {
	for _, entry := range c.Totals {
		if entry.Type == GrandTotal && c.Currency != "" && (!shown || entry.Amount < total.Minor) {
			total, shown = Amount{Minor: entry.Amount, Currency: c.Currency}, true
		}
	}
	return total, shown
}

// Sign validates the checkout and returns it as a JWT, whose hash is a payment's TransactionID.
func (c Checkout) Sign(key *sdjwt.PrivateKey) (string, error) {
	if err := c.validate(); err != nil {
		return "", fmt.Errorf("checkout: %w", err)
	}
	c.Status = cmp.Or(c.Status, "ready_for_complete")
	claims, err := sdjwt.Amend(c, sdjwt.Members{"links": []string{}}) // UCP requires the member
	if err != nil {
		return "", err
	}
	return key.Sign("JWT", claims)
}

func (c Checkout) validate() error {
	return cmp.Or(validateID("id", c.ID), validateCurrency(c.Currency), validateEach(c.LineItems, LineItem.validate))
}

func (l LineItem) validate() error {
	if l.Item.Price < 0 {
		return fmt.Errorf("the price of %s is negative", quote(l.Item.ID))
	}
	return cmp.Or(validateID("an item's id", l.Item.ID), validateQuantity(l.Quantity))
}

// ParseCheckout reads a checkout JWT of any algorithm, and does not verify it. Every member is optional,
// and only an unreadable id, merchant, currency or grand total is an error. Other totals that are
// not integers are left out, and what cannot be read of a line is zero.
func ParseCheckout(jwt string) (*Checkout, error) {
	_, claims := peek(jwt)
	if claims == nil || strings.Count(jwt, ".") != 2 {
		return nil, errors.New("it is not a JWT whose payload is a JSON object")
	}
	c := &Checkout{Status: claims.Text("status"), LineItems: readLines(claims.Get("line_items"))}
	var totals []writtenTotal
	err := cmp.Or(
		ifPresent(claims, "id", &c.ID), ifPresent(claims, "merchant", &c.Merchant),
		ifPresent(claims, "currency", &c.Currency), ifPresent(claims, "totals", &totals),
	)
	if err == nil {
		c.Totals, err = readTotals(totals)
	}
	if err := cmp.Or(err, validateOptionalID("id", c.ID)); err != nil {
		return nil, err
	}
	return c, nil
}

type writtenTotal struct {
	Type   string         `json:"type"`
	Amount jsontext.Value `json:"amount"`
}

func readTotals(written []writtenTotal) (totals []Total, fault error) {
	for _, entry := range written {
		var amount *int64
		switch err := json.Unmarshal(entry.Amount, &amount); {
		case err == nil && amount != nil:
			totals = append(totals, Total{Type: entry.Type, Amount: *amount})
		case err != nil && entry.Amount != nil && entry.Type == GrandTotal:
			fault = fmt.Errorf("the total: %w", plainJSONError(err))
		}
	}
	return totals, fault
}

type writtenLine struct {
	ID       lenient[string]         `json:"id"`
	Item     writtenItem             `json:"item"`
	Product  writtenItem             `json:"product"` // as in the example of AP2's specification
	Quantity lenient[int64]          `json:"quantity"`
	Totals   lenient[[]writtenTotal] `json:"totals"`
}

type writtenItem struct {
	ID    string          `json:"id"`
	Title lenient[string] `json:"title"`
	Price lenient[int64]  `json:"price"`
}

// readLines keeps a line that it cannot read, so that the line fails checkout.line_items instead of escaping it.
func readLines(raw jsontext.Value) (lines []LineItem) {
	var written []lenient[writtenLine]
	if json.Unmarshal(raw, &written) != nil {
		return nil
	}
	for _, entry := range written {
		line := entry.value
		item := cmp.Or(line.Item, line.Product)
		totals, _ := readTotals(line.Totals.value) // a line's totals limit nothing
		lines = append(lines, LineItem{ID: line.ID.value, Item: Item{item.ID, item.Title.value, item.Price.value}, Quantity: line.Quantity.value, Totals: totals})
	}
	return lines
}

// lenient reads JSON that is not a T as the zero T.
type lenient[T any] struct{ value T }

func (l *lenient[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) == nil {
		l.value = value
	}
	return nil
}
