package mandate

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func line(item int, quantity int64) LineItem {
	return LineItem{Item: Item{ID: strconv.Itoa(item)}, Quantity: quantity}
}

func anyOf(quantity int64, items ...int) Requirement {
	r := Requirement{Quantity: quantity}
	for _, item := range items {
		r.Acceptable = append(r.Acceptable, AcceptableItem{ID: strconv.Itoa(item)})
	}
	return r
}

// fillable tries each unit in each requirement.
func fillable(units []int, requirements []Requirement) bool {
	if len(units) == 0 {
		return !slices.ContainsFunc(requirements, func(r Requirement) bool { return r.Quantity > 0 })
	}
	for i, r := range requirements {
		if r.Quantity > 0 && slices.Contains(r.Acceptable, AcceptableItem{ID: strconv.Itoa(units[0])}) {
			rest := slices.Clone(requirements)
			rest[i].Quantity--
			if fillable(units[1:], rest) {
				return true
			}
		}
	}
	return false
}

func TestMatchingAgreesWithBruteForce(t *testing.T) {
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 5000 {
		var c RequiredItems
		for range 1 + random.IntN(5) {
			c.Items = append(c.Items, anyOf(1+random.Int64N(2), random.Perm(4)[:1+random.IntN(3)]...))
		}
		var units []int
		var lines []LineItem
		for required, _ := c.size(); int64(len(units)) < required; {
			item, quantity := random.IntN(4), 1+random.IntN(2)
			units, lines = append(units, slices.Repeat([]int{item}, quantity)...), append(lines, line(item, int64(quantity)))
		}
		want := fillable(units, c.Items)
		if got := c.match(newBasket(lines)); got != unless(want, LineItems) {
			t.Fatalf("%+v for the cart %v: got %q", c, units, got)
		}
		verdicts[want]++
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("the cases are one-sided: %v", verdicts)
	}
}

func TestQuantitiesDoNotOverflow(t *testing.T) {
	wrapsToOne := append(slices.Repeat([]LineItem{line(0, 1<<52)}, 1<<12), line(0, 1))
	if got := (RequiredItems{[]Requirement{anyOf(1, 0)}}).match(newBasket(wrapsToOne)); got != LineItems {
		t.Errorf("a cart of 2^64+1: got %q", got)
	}
	if got := (RequiredItems{[]Requirement{anyOf(MaxMinor, 0, 1)}}).match(newBasket([]LineItem{line(0, MaxMinor-1), line(1, 1)})); got != "" {
		t.Errorf("the largest cart: got %q", got)
	}
	if (RequiredItems{[]Requirement{anyOf(MaxMinor, 0), anyOf(1, 0)}}).validate() == nil {
		t.Error("requirements of 2^53 are valid")
	}
}

const largeCart = 2000

// largeCarts give line i and requirement i of carts that can be filled. A first choice is tried last.
var largeCarts = map[string]func(i int, random *rand.Rand) (LineItem, Requirement){
	"one to one": func(i int, _ *rand.Rand) (LineItem, Requirement) { return line(i, 1), anyOf(1, i) },
	"one long detour": func(i int, _ *rand.Rand) (LineItem, Requirement) {
		return line(i, 1), anyOf(1, i, i+1)
	},
	"a detour of every length": func(i int, _ *rand.Rand) (LineItem, Requirement) {
		if i == 0 {
			return line(i, 1<<20+1), anyOf(1<<20+largeCart, 0, 1)
		}
		return line(i, 1<<20+1), anyOf(1<<20, i+1, i)
	},
	"a narrow band of uneven quantities": func(i int, random *rand.Rand) (LineItem, Requirement) {
		quantity := 1 + random.Int64N(1<<40)
		return line(i, quantity), anyOf(quantity, i, i-1, i+2, i+1)
	},
	"thirty choices": func(i int, random *rand.Rand) (LineItem, Requirement) {
		quantity := 1 + random.Int64N(1000)
		return line(i, quantity), anyOf(quantity, append([]int{i}, random.Perm(largeCart)[:29]...)...)
	},
}

func buildLargeCart(name string) (lines []LineItem, c RequiredItems) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range largeCart {
		l, r := largeCarts[name](i, random)
		lines, c.Items = append(lines, l), append(c.Items, r)
	}
	return lines, c
}

func TestLargeCartsAreDecided(t *testing.T) {
	for name := range largeCarts {
		if lines, c := buildLargeCart(name); c.match(newBasket(lines)) != "" {
			t.Errorf("%s: got %q", name, c.match(newBasket(lines)))
		}
	}
}

func BenchmarkLineItems(b *testing.B) {
	for name := range largeCarts {
		lines, c := buildLargeCart(name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.match(newBasket(lines))
			}
		})
	}
}

func BenchmarkAssessLargeCheckout(b *testing.B) {
	c := newCast().enrolBakery()
	lines, required := buildLargeCart("one long detour")
	token := c.closeCheckout(c.openCheckout(required), cart(c.shop, members{"line_items": lines}), nil)
	trust := must(NewTrust(c.parties))
	for b.Loop() {
		if got := must(AssessCheckout(token, trust, c.policy)); got.Refusal != nil {
			b.Fatal(got.Refusal)
		}
	}
}
