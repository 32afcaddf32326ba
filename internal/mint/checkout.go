package mint

import (
	"fmt"

	"github.com/mandated-ap2/mandated/mandate"
)

// Line is a quantity of one item, at a unit price.
type Line struct {
	ID, Title string
	Price     mandate.Amount
	Quantity  int64
}

// Checkout adds up lines.
func Checkout(id string, merchant mandate.Merchant, lines []Line) (mandate.Checkout, error) {
	cart := mandate.Checkout{ID: id, Merchant: merchant}
	var sum int64
	for i, line := range lines {
		if i > 0 && line.Price.Currency != cart.Currency {
			return cart, fmt.Errorf("a checkout has one currency, and the lines have %s and %s", cart.Currency, line.Price.Currency)
		}
		if line.Price.Minor > (mandate.MaxMinor-sum)/line.Quantity {
			return cart, fmt.Errorf("the total is more than %d minor units", mandate.MaxMinor)
		}
		cost := line.Price.Minor * line.Quantity
		sum += cost
		cart.Currency = line.Price.Currency
		cart.LineItems = append(cart.LineItems, mandate.LineItem{
			ID: fmt.Sprintf("line-%d", i+1), Item: mandate.Item{ID: line.ID, Title: line.Title, Price: line.Price.Minor},
			Quantity: line.Quantity, Totals: totals(cost),
		})
	}
	cart.Totals = totals(sum)
	return cart, nil
}

func totals(sum int64) []mandate.Total {
	return []mandate.Total{{Type: "subtotal", Amount: sum}, {Type: mandate.GrandTotal, Amount: sum}}
}
