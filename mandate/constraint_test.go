package mandate

import (
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func amount(written string) members {
	return members{"payment_amount": raw(`{"currency":"EUR","amount":` + written + `}`)}
}

func TestContent(t *testing.T) {
	direct := func(changes members) func(*cast) string { return func(c *cast) string { return c.direct(changes) } }
	play(t, []scenario{
		{"the largest amount", "", direct(amount("9007199254740991"))},
		{"null and unknown members", "", direct(members{"pisp": raw("null"), "memo": `C:\u0000`})},
		{"the longest id", "", direct(members{"transaction_id": strings.Repeat("x", 512)})},
		{"one past the largest amount", InvalidContent, direct(amount("9007199254740992"))},
		{"zero", InvalidContent, direct(amount("0"))},
		{"a fraction", InvalidContent, direct(amount("9.5"))},
		{"an amount as text", InvalidContent, direct(amount(`"10"`))},
		{"a currency in lower case", InvalidContent, direct(members{"payment_amount": Amount{1, "eur"}})},
		{"the code for no currency", InvalidContent, direct(members{"payment_amount": Amount{1, "XXX"}})},
		{"a null payee", InvalidContent, direct(members{"payee": raw("null")})},
		{"a payee in other letter case", InvalidContent, direct(members{"payee": nil, "Payee": bakery})},
		{"a payee with no name", InvalidContent, direct(members{"payee": Merchant{ID: "x"}})},
		{"an instrument with no type", InvalidContent, direct(members{"payment_instrument": Instrument{ID: "x"}})},
		{"half a PISP", InvalidContent, direct(members{"pisp": PISP{BrandName: "x"}})},
		{"too long an id", InvalidContent, direct(members{"transaction_id": strings.Repeat("x", 513)})},
		{"U+0000 in an unknown member", InvalidContent, direct(members{"memo": "a\x00"})},
		{"U+0000 in an open mandate", InvalidContent, opening(members{"memo": "a\x00"}, nil)},
		{"U+0000 in the subject", InvalidContent, func(c *cast) string { return c.root(closedClaims(nil), members{"sub": "\x00"}) }},
		{"no such date", InvalidContent, direct(members{"execution_date": "2027-02-30"})},
		{"a date at the end of the calendar", InvalidContent, direct(members{"execution_date": "9999-12-31"})},
	})
}

func TestAmountRange(t *testing.T) {
	tenToTwenty := AmountRange{Currency: "EUR", Min: 1000, Max: 2000}
	written := func(rest string) any { return raw(`{"type":"payment.amount_range","currency":"EUR"` + rest + `}`) }
	play(t, []scenario{
		{"the bottom", "", paying(amount("1000"), tenToTwenty)},
		{"the top", "", paying(amount("2000"), tenToTwenty)},
		{"below", AmountOutOfRange, paying(amount("999"), tenToTwenty)},
		{"above", AmountOutOfRange, paying(amount("2001"), tenToTwenty)},
		{"a max of zero", AmountOutOfRange, paying(nil, written(`,"max":0`))},
		{"a stricter repeat", AmountOutOfRange, paying(amount("2001"), upTo50, tenToTwenty)},
		{"another currency", CurrencyMismatch, paying(nil, AmountRange{Currency: "CHF", Max: 5000})},
		{"a fraction", InvalidContent, paying(nil, written(`,"max":5000.5`))},
		{"a null max", InvalidContent, paying(nil, written(`,"max":null`))},
		{"a sub-agent cannot widen", AmountOutOfRange, func(c *cast) string {
			return c.close(hop(c.open(tenToTwenty), c.agent, c.openClaims(nil, upTo50), nil), amount("2001"))
		}},
		{"a sub-agent can narrow", AmountOutOfRange, func(c *cast) string {
			return c.close(hop(c.open(upTo50), c.agent, c.openClaims(nil, tenToTwenty), nil), amount("2001"))
		}},
	})
}

func TestAllowLists(t *testing.T) {
	payees := func(allowed ...Merchant) Constraint { return AllowedPayees{Allowed: allowed} }
	byWebsite := payees(Merchant{Name: bakery.Name, Website: bakery.Website})
	pisps := AllowedPISPs{Allowed: []PISP{swift}}
	play(t, []scenario{
		{"a listed payee under another name", "", paying(nil, upTo50, payees(florist, Merchant{ID: bakery.ID}))},
		{"a copied name and website", PayeeNotAllowed, paying(nil, upTo50, payees(Merchant{"other", bakery.Name, bakery.Website}))},
		{"an empty list", PayeeNotAllowed, paying(nil, upTo50, payees())},
		{"an empty entry", PayeeNotAllowed, paying(nil, upTo50, payees(Merchant{}))},
		{"a website that nobody enrolled", PayeeNotAllowed, paying(nil, upTo50, byWebsite)},
		{"an enrolled website", "", func(c *cast) string { return paying(nil, upTo50, byWebsite)(c.enrolBakery()) }},
		{"an enrolled website, claimed by another payee", PayeeNotAllowed, func(c *cast) string {
			return paying(members{"payee": Merchant{"other", bakery.Name, bakery.Website}}, upTo50, byWebsite)(c.enrolBakery())
		}},
		{"a listed instrument", "", paying(nil, upTo50, AllowedInstruments{Allowed: []Instrument{{visa.ID, visa.Type, "Everyday"}}})},
		{"another instrument", InstrumentNotAllowed, paying(nil, upTo50, AllowedInstruments{Allowed: []Instrument{{ID: "visa-2", Type: visa.Type}}})},
		{"another type", InstrumentNotAllowed, paying(nil, upTo50, AllowedInstruments{Allowed: []Instrument{{ID: visa.ID, Type: "bank"}}})},
		{"a listed PISP", "", paying(members{"pisp": swift}, upTo50, pisps)},
		{"a PISP at another domain", PISPNotAllowed, paying(members{"pisp": PISP{swift.LegalName, swift.BrandName, "x.example"}}, upTo50, pisps)},
		{"no PISP", PISPNotAllowed, paying(nil, upTo50, pisps)},
	})
}

func TestExecutionWindow(t *testing.T) {
	dated := func(date any, bound, limit string) func(*cast) string {
		return paying(members{"execution_date": date}, upTo50, members{"type": "payment.execution_date", bound: limit})
	}
	play(t, []scenario{
		{"at once, on the first day", "", dated(nil, "not_before", "2027-03-10")},
		{"at once, on the last day", "", dated(nil, "not_after", "2027-03-10")},
		{"at once, too early", ExecutionDate, dated(nil, "not_before", "2027-03-10T12:00:01")},
		{"the last instant of a day", "", dated("2027-04-01T23:59:59.999Z", "not_after", "2027-04-01")},
		{"the next day", ExecutionDate, dated("2027-04-02", "not_after", "2027-04-01")},
		{"the next day by its offset", ExecutionDate, dated("2027-04-01T22:00:00-03:00", "not_after", "2027-04-01")},
		{"a day that starts before the window", "", dated("2027-04-01", "not_before", "2027-04-01T09:00:00Z")},
		{"backdated", ExecutionDate, dated("2027-03-01", "not_after", "2027-03-09")},
		{"for ever", "", dated(nil, "not_after", "9999-12-31")},
		{"an unreadable bound", InvalidContent, dated(nil, "not_after", "Friday")},
	})
}

func TestPresets(t *testing.T) {
	for name, values := range map[string]struct{ fixed, same, changed any }{
		"payee":              {bakery, Merchant{ID: bakery.ID, Name: "Renamed"}, florist},
		"payment_amount":     {eur(1000), eur(1000), eur(999)},
		"payment_instrument": {visa, Instrument{visa.ID, visa.Type, "Everyday"}, Instrument{ID: visa.ID, Type: "bank"}},
		"pisp":               {swift, swift, nil},
		"execution_date":     {"2027-04-01T10:00:00Z", "2027-04-01T12:00:00+02:00", nil},
		"transaction_id":     {"a", "a", "b"},
	} {
		play(t, []scenario{
			{name + " kept", "", opening(members{name: values.fixed}, members{name: values.same})},
			{name + " changed", PresetChanged, opening(members{name: values.fixed}, members{name: values.changed})},
			{name + " ill-typed", InvalidContent, opening(members{name: 1}, nil)},
			{name + " null", "", opening(members{name: raw("null")}, nil)},
		})
	}
}

func TestABareExecutionDateIsTheWholeDay(t *testing.T) {
	from := func(date string) members { return members{"type": "payment.execution_date", "not_before": date} }
	day := members{"execution_date": "2027-04-30"}
	c := newCast()
	got := must(c.assess(c.close(c.root(c.openClaims(day, upTo50, from("2027-04-30T11:00:00+0200"), from("2027-04-30T08:00Z")), nil), day)))
	if due := timestamp(got.Payment.ExecutionDate); got.Refusal != nil || due != "2027-04-30T09:00:00Z" {
		t.Errorf("got %v, due at %s", got.Refusal, due)
	}
	play(t, []scenario{
		{"the day before", ExecutionDate, paying(day, upTo50, from("2027-05-01"))},
		{"an instant earlier that day", ExecutionDate, paying(members{"execution_date": "2027-04-30T00:00:00Z"}, upTo50, from("2027-04-30T09:00Z"))},
		{"two windows that do not meet", ExecutionDate, paying(day, upTo50,
			members{"type": "payment.execution_date", "not_after": "2027-04-30T08:00Z"}, from("2027-04-30T09:00Z"))},
	})
}

func TestUnknownConstraints(t *testing.T) {
	recurrence := func(rest string) any { return raw(`{"type":"payment.agent_recurrence",` + rest + `}`) }
	play(t, []scenario{
		{"a type", UnknownConstraint, paying(nil, upTo50, members{"type": "payment.weekdays"})},
		{"a type of another family", UnknownConstraint, paying(nil, upTo50, members{"type": "checkout.line_items"})},
		{"no type", UnknownConstraint, paying(nil, upTo50, members{})},
		{"a member", UnknownConstraint, paying(nil, upTo50, recurrence(`"frequency":"DAILY","until":"2027-03-11"`))},
		{"a null member", "", paying(nil, upTo50, recurrence(`"frequency":"DAILY","until":null,"max_occurrences":null`))},
		{"a frequency", UnknownConstraint, paying(nil, upTo50, recurrence(`"frequency":"daily"`))},
		{"negative occurrences", InvalidContent, paying(nil, upTo50, recurrence(`"frequency":"DAILY","max_occurrences":-1`))},
		{"no occurrences", OccurrencesExceeded, paying(nil, upTo50, recurrence(`"frequency":"DAILY","max_occurrences":0`))},
		{"a string for a constraint", InvalidContent, paying(nil, upTo50, "payment.budget")},
		{"an object for the list", InvalidContent, opening(members{"constraints": members{}}, nil)},
	})
}

func TestUnbounded(t *testing.T) {
	onDemand := Recurrence{Frequency: OnDemand}
	play(t, []scenario{
		{"no constraints member", Unbounded, opening(members{"constraints": nil}, nil)},
		{"only a preset amount", "", opening(members{"constraints": nil, "payment_amount": eur(1000)}, nil)},
		{"only payees", Unbounded, paying(nil, AllowedPayees{Allowed: []Merchant{bakery}})},
		{"only a reference", Unbounded, paying(nil, CheckoutReference{"hash"})},
		{"on demand for ever", Unbounded, paying(nil, upTo50, onDemand)},
		{"on demand within a budget", "", paying(nil, budget("20.00"), onDemand)},
		{"on demand twice", "", paying(nil, upTo50, Recurrence{OnDemand, new(int64(2))})},
		{"weekly for ever", "", paying(nil, upTo50, Recurrence{Frequency: Weekly})},
		{"capped only by the agent", Unbounded, func(c *cast) string { return c.close(hop(c.open(), c.agent, c.openClaims(nil, upTo50), nil), nil) }},
	})
}

func TestWithheld(t *testing.T) {
	hidden := sdjwt.Withhold(1)
	websiteOnly := members{"id": sdjwt.Withhold("branch-1"), "website": bakery.Website}
	payees := func(entries ...any) members { return members{"type": "payment.allowed_payees", "allowed": entries} }
	for name, token := range map[string]func(*cast) string{
		"a constraint":          paying(nil, upTo50, hidden),
		"a constraint's member": paying(nil, upTo50, members{"type": "payment.execution_date", "not_after": hidden}),
		"a mandate's member":    opening(members{"exp": hidden}, nil),
		"a claim of its JWT":    func(c *cast) string { return c.close(c.root(c.openClaims(nil, upTo50), members{"exp": hidden}), nil) },
		"a listed payee's id":   func(c *cast) string { return paying(nil, upTo50, payees(websiteOnly))(c.enrolBakery()) },
		"a preset payee's id":   func(c *cast) string { return opening(members{"payee": websiteOnly}, nil)(c.enrolBakery()) },
	} {
		play(t, []scenario{
			{name, WithheldConstraint, token},
			{name + " from an issuer of decoys", "", func(c *cast) string { return token(c.setIssuer(Party{Decoys: true})) }},
		})
	}
	play(t, []scenario{
		{"a required member", WithheldConstraint, paying(nil, members{"type": "payment.budget", "currency": "EUR", "max": hidden})},
		{"other payees", "", paying(nil, upTo50, payees(hidden, sdjwt.Disclose(bakery)))},
		{"every payee", PayeeNotAllowed, paying(nil, upTo50, payees(sdjwt.Withhold(bakery)))},
		{"a payee's name", "", paying(nil, upTo50, payees(members{"id": bakery.ID, "name": hidden}))},
		{"a claim around an open mandate with an exp", "", func(c *cast) string {
			return c.close(c.root(c.openClaims(members{"exp": at(time.Hour)}, upTo50), members{"email": hidden}), nil)
		}},
		{"a claim beside an exp", "", func(c *cast) string {
			return c.close(c.root(c.openClaims(nil, upTo50), members{"email": hidden, "exp": at(time.Hour)}), nil)
		}},
		{"risk data", "", opening(members{"risk_data": members{"device": hidden}}, nil)},
		{"a member of the agent's closed mandate", "", closing(nil, members{"risk_data": hidden})},
		{"an agent's constraint under an issuer of decoys", WithheldConstraint, func(c *cast) string {
			c.setIssuer(Party{Decoys: true})
			return c.close(hop(c.open(upTo50), c.agent, c.openClaims(nil, hidden), nil), nil)
		}},
		{"a constraint dropped after delegation", WithheldConstraint, func(c *cast) string {
			open, binding := c.open(upTo50, sdjwt.Disclose(budget("1.00"))), toUs
			binding.JWTOnly = true
			last := strings.TrimPrefix(must(Delegate(open, c.agent, Closed{Payment: bread()}, binding)), open)
			return must(sdjwt.Present(open, func(d sdjwt.Disclosure) bool { return len(d.Path) == 2 })) + last
		}},
	})
}
