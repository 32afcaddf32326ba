package budget

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

// wantListed reads a list in pages of several sizes.
func wantListed[R, N any](w *world, what any, list func(Page) ([]*R, string, error), name func(*R) N, want ...N) {
	w.t.Helper()
	for _, limit := range []int{1, 2, 1000} {
		var got []N
		for page, more := (Page{Limit: limit}), true; more; more = page.Cursor != "" {
			rows, next, err := list(page)
			w.check(err)
			w.equal("rows in the page", len(rows), min(limit, len(want)-len(got)))
			got, page.Cursor = append(got, column(rows, name)...), next
		}
		w.equal(fmt.Sprintf("%+v in pages of %d", what, limit), got, want)
	}
}

func TestAttemptsAreListedNewestFirstByEachFilter(t *testing.T) {
	w := newWorld(t)
	user, sub := w.budget(100), w.budget(100)
	w.attemptIn(Failed, w.payment(1, user).with(purchase("one")))
	w.attemptIn(Succeeded, w.payment(2, user, sub).with(purchase("one")))
	w.wait(time.Second)
	w.present(w.payment(3).with(from("bob"), at("stall")), ok)
	w.wait(time.Second)
	w.presentTogether(w.payment(4, user, sub).with(by("other")), w.payment(500, user), w.payment(6))
	for filter, want := range map[AttemptFilter][]int64{
		{}:                             {6, 500, 4, 3, 2, 1},
		{Account: "bob"}:               {3},
		{Account: "nobody"}:            {},
		{MandateID: user.id}:           {500, 4, 2, 1},
		{MandateID: sub.id}:            {4, 2},
		{MandateID: "unseen"}:          {},
		{TransactionID: "one"}:         {2, 1},
		{PayeeID: "stall"}:             {3},
		{State: Pending}:               {6, 4, 3},
		{PaymentID: "pay-1"}:           {2},
		{Client: "other"}:              {4},
		{Processor: "psp"}:             {2, 1},
		{From: start.Add(time.Second)}: {6, 500, 4, 3},
		{To: start.Add(time.Second)}:   {2, 1},
		{Account: "alice", State: Pending, Client: "agent", From: start}: {6},
	} {
		list := func(page Page) ([]*Attempt, string, error) { return w.Attempts(t.Context(), filter, page) }
		wantListed(w, filter, list, func(a *Attempt) int64 { return a.Amount.Minor }, want...)
	}
}

func TestEventsAreListedOldestFirstByEachFilter(t *testing.T) {
	w := newWorld(t)
	user, sub := w.budget(100), w.budget(100)
	first := w.attemptIn(Submitted, w.payment(1, user)) // events 2 and 3
	w.hold(1, user, sub)                                // 4
	w.hold(1)                                           // 5
	w.revoke(sub)                                       // 6, and the cancellation
	for filter, want := range map[EventFilter][]int64{
		{Account: "alice"}: {1, 2, 3, 4, 5, 6, 7},
		{Account: "alice", AttemptID: first.Attempt.ID}: {2, 3},
		{Account: "alice", MandateID: user.id}:          {2, 3, 4, 6, 7},
		{Account: "alice", MandateID: sub.id}:           {4, 6, 7},
		{Account: "bob", MandateID: user.id}:            {},
	} {
		list := func(page Page) ([]*Event, string, error) { return w.Events(t.Context(), filter, page) }
		wantListed(w, filter, list, func(e *Event) int64 { return e.Seq }, want...)
	}
}

func TestExceptionsAreListedNewestFirstByEachFilter(t *testing.T) {
	w := newWorld(t)
	d := w.attemptIn(Failed, w.payment(1))
	w.report(d, paid("pay-1"), Conflicting)
	w.wait(time.Second)
	w.report(d, declined, Conflicting)
	w.wait(time.Second)
	for _, reference := range []string{"a", "b", "c"} {
		w.settle(w.receipt(reference, "psp", declined), "reference_unknown")
	}
	_, err := w.CloseException(t.Context(), "admin", Key{"alice", digest(string(LateSuccess), d.Attempt.ID, "")}, "seen")
	w.check(err)
	unknown := []Kind{ReferenceUnknown, ReferenceUnknown, ReferenceUnknown}
	for filter, want := range map[ExceptionFilter][]Kind{
		{}:                        slices.Concat(unknown, []Kind{ConflictingReceipt, LateSuccess}),
		{Account: "alice"}:        {ConflictingReceipt, LateSuccess},
		{AttemptID: d.Attempt.ID}: {ConflictingReceipt, LateSuccess},
		{Reference: "b"}:          {ReferenceUnknown},
		{Kind: ReferenceUnknown}:  unknown,
		{Open: new(true)}:         slices.Concat(unknown, []Kind{ConflictingReceipt}),
		{Open: new(false)}:        {LateSuccess},
	} {
		list := func(page Page) ([]*Exception, string, error) { return w.Exceptions(t.Context(), filter, page) }
		wantListed(w, filter, list, func(e *Exception) Kind { return e.Kind }, want...)
	}
}

func TestMandatesAndAccountsAreListedByID(t *testing.T) {
	w := newWorld(t)
	user, sub, other := w.budget(100), w.budget(100), w.budget(100)
	w.hold(1, other)
	w.hold(1, user)
	w.present(w.payment(1, user, sub).with(by("helper")), ok)
	w.present(w.payment(1, w.budget(1)).with(from("bob")), ok)
	w.present(w.payment(1).with(from("nobody")), "account_unknown")
	w.equal("closers", w.counters(user).Closers, []string{"agent"})
	for client, want := range map[string][]string{"": {user.id, sub.id, other.id}, "helper": {user.id, sub.id}, "stranger": {}} {
		list := func(page Page) ([]*Mandate, string, error) { return w.Mandates(t.Context(), "alice", client, page) }
		wantListed(w, client, list, func(m *Mandate) string { return m.ID }, want...)
	}
	list := func(page Page) ([]*Account, string, error) { return w.Accounts(t.Context(), page) }
	wantListed(w, "accounts", list, func(a *Account) string { return a.ID }, "alice", "bob")
}

func TestAForeignCursorIsRefused(t *testing.T) {
	w := newWorld(t)
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	for _, cursor := range []string{"!", encode(`7`), encode(`{"i":"x"}`), encode(`{"a":"\u0000"}`), encode(`{"t":"soon"}`)} {
		if _, _, err := w.Attempts(t.Context(), AttemptFilter{}, Page{Limit: 1, Cursor: cursor}); !errors.Is(err, ErrBadCursor) {
			t.Errorf("cursor %q: got %v, want ErrBadCursor", cursor, err)
		}
	}
}
