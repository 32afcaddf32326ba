package budget

import (
	"errors"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A book is one transaction's view of the ledger. An operation first gathers,
// through the want methods, so that the whole batch's rows come in a few round
// trips; then it decides. Gathering is only for speed: what it misses is loaded when read.
type book struct {
	*Config
	now    time.Time
	paused bool
	tally  func(account string, from, until time.Time, except []string) []tally

	accounts   shelf[string, *Account]
	mandates   shelf[Key, *Mandate]
	attempts   shelf[Key, *Attempt]
	events     shelf[eventKey, *Event]
	exceptions shelf[Key, *Exception]
	orders     shelf[Key, *order]
	payees     shelf[Key, *knownPayee]
	chains     shelf[eventKey, string] // "" for a large one
	owners     shelf[string, *Key]     // by mandate id
	routes     shelf[string, []Key]

	// Asking for one of these loads the attempts that it selects.
	purchases shelf[Key, none] // live, by transaction_id
	carts     shelf[Key, none] // live, by cart
	unknowns  shelf[lookalike, none]

	byAccount  map[string][]*Attempt
	newRoutes  map[string][]Key
	configured map[string]*Account
	statements []Statement
	totals     totalChanges
}

type none = struct{}

type eventKey struct {
	account string
	seq     int64
}

// A lookalike is what a nervous retry has in common with the payment that it repeats.
type lookalike struct {
	account, payeeID string
	amount           mandate.Amount
}

func (a *Attempt) lookalike() lookalike { return lookalike{a.Account, a.PayeeID, a.Amount} }

func newBook(config *Config, load func()) *book {
	b := &book{
		Config:     config,
		byAccount:  map[string][]*Attempt{},
		newRoutes:  map[string][]Key{},
		configured: map[string]*Account{},
	}
	b.accounts.load, b.mandates.load, b.attempts.load, b.events.load, b.exceptions.load = load, load, load, load, load
	b.owners.load, b.routes.load, b.purchases.load, b.carts.load, b.unknowns.load = load, load, load, load, load
	b.orders.load, b.payees.load, b.chains.load = load, load, load
	return b
}

// account returns an account's row, making it if this is the first that we hear of it.
func (b *book) account(id string) *Account {
	account := b.accounts.get(id)
	if account == nil {
		account = &Account{ID: id}
		b.accounts.add(id, account)
	}
	return account
}

func (b *book) settings(id string) *Settings {
	if account := b.accounts.get(id); account != nil {
		return account.Settings
	}
	return nil
}

// loaded shelves an attempt from the database, unless the book's own copy is there: that may be newer.
func (b *book) loaded(a *Attempt) {
	if b.attempts.rows[a.Key] == nil {
		b.attempts.put(a.Key, a)
		b.byAccount[a.Account] = append(b.byAccount[a.Account], a)
	}
}

func (b *book) addAttempt(a *Attempt) {
	b.attempts.add(a.Key, a)
	b.byAccount[a.Account] = append(b.byAccount[a.Account], a)
}

func (b *book) addRoute(name string, to Key) {
	if !slices.Contains(b.newRoutes[name], to) {
		b.newRoutes[name] = append(b.newRoutes[name], to)
	}
}

// wantNamed gathers the attempts that an id or a reference names.
func (b *book) wantNamed(name string) []*Attempt {
	var attempts []*Attempt
	for _, key := range slices.Concat(b.routes.want(name), b.newRoutes[name]) {
		if a := b.attempts.want(key); a != nil {
			attempts = append(attempts, a)
		}
		b.accounts.want(key.Account)
	}
	return attempts
}

func (b *book) named(name string) []*Attempt {
	var attempts []*Attempt
	for _, key := range slices.Concat(b.routes.get(name), b.newRoutes[name]) {
		attempts = append(attempts, routedTo(b.attempts.get(key)))
	}
	return attempts
}

var errHalfCommitted = errors.New("a route leads to a row that its Citus worker has yet to commit")

// routedTo returns the row that a route names. On Citus the two can be on different
// workers, and the route show first; the transaction then runs again.
func routedTo[R any](row *R) *R {
	if row == nil {
		abortOn(errHalfCommitted)
	}
	return row
}

// wantToMove gathers an attempt with all that a change of its state needs.
func (b *book) wantToMove(key Key) {
	b.accounts.want(key.Account)
	if a := b.attempts.want(key); a != nil {
		b.orders.want(a.purchase())
		for _, id := range a.MandateIDs {
			b.mandates.want(Key{a.Account, id})
		}
	}
}

// mandatesOf returns the open mandates of an attempt that was accepted.
func (b *book) mandatesOf(a *Attempt) []*Mandate {
	mandates := make([]*Mandate, len(a.MandateIDs))
	for i, id := range a.MandateIDs {
		mandates[i] = b.mandates.get(Key{a.Account, id})
	}
	return mandates
}

func (b *book) wantRivals(a *Attempt) {
	b.purchases.want(a.purchase())
	if a.Cart != "" {
		b.carts.want(Key{a.Account, a.Cart})
	}
}

// rivals returns the other live attempts of a's purchase.
func (b *book) rivals(a *Attempt) []*Attempt {
	b.purchases.get(a.purchase())
	if a.Cart != "" {
		b.carts.get(Key{a.Account, a.Cart})
	}
	var rivals []*Attempt
	for _, other := range b.byAccount[a.Account] {
		if other != a && other.State.Live() && other.samePurchase(a) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}
