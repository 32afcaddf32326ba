package console

import (
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

var formats = template.FuncMap{
	"money": money, "minor": minor, "ceilings": ceilings, "count": count, "share": share,
	"words": words, "sentence": sentence, "short": short, "link": link, "tone": tone,
	"capital": capital, "actor": actor, "columns": columns, "indented": indented, "claimsOf": claimsOf,
	"sum":    func(a, b int64) int64 { return a + b },
	"states": func() []string { return states },
	"kinds":  func() []string { return kinds },
}

var (
	states = []string{"review", "pending", "submitted", "unknown", "succeeded", "failed", "refused", "expired", "cancelled"}
	kinds  = []string{
		"unknown_too_long", "late_success", "double_charge", "conflicting_receipt", "refund_due", "order_unpaid",
		"reference_unknown", "reference_ambiguous", "wrong_processor", "wrong_merchant",
	}
)

// tones gives the colour of a state, a verdict, or the last word of an event's type.
var tones = map[string]string{
	"succeeded": "good", "active": "good", "passed": "good", "placed": "good", "paid": "good",
	"pending": "info", "submitted": "info",
	"review": "warn", "unknown": "warn", "open": "warn", "opened": "warn", "frozen": "warn", "deferred": "warn", "blocked": "warn",
	"refused": "bad", "failed": "bad", "revoked": "bad", "contradicted": "bad",
}

func tone(name any) string {
	text := fmt.Sprint(name)
	if found, ok := tones[text[strings.LastIndex(text, ".")+1:]]; ok {
		return found
	}
	return "quiet"
}

var english = currency.NewFormatter(currency.NewLocale("en"))

// money writes an amount with its currency's symbol and decimals. A refused attempt may have no valid amount.
func money(a mandate.Amount) string {
	amount, err := currency.NewAmount(a.Major(), a.Currency)
	if err != nil || a.Currency == "" {
		return "—"
	}
	return english.Format(amount)
}

func minor(units int64, code string) string {
	return money(mandate.Amount{Minor: units, Currency: code})
}

// ceilings writes one of an account's limits, which refuses each currency that it does not name.
func ceilings(byCurrency map[string]int64) string {
	if byCurrency == nil {
		return "No limit"
	}
	var amounts []string
	for _, code := range slices.Sorted(maps.Keys(byCurrency)) {
		amounts = append(amounts, minor(byCurrency[code], code))
	}
	if amounts == nil {
		return "Nothing, in any currency"
	}
	return "At most " + strings.Join(amounts, " or ")
}

func count(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

// percent is for drawing only, and stays within the picture.
func percent(part, whole int64) float64 {
	return min(100, max(0, 100*float64(part)/float64(max(whole, 1))))
}

func share(part, whole int64) string { return fmt.Sprintf("%.2f%%", percent(part, whole)) }

var separators = strings.NewReplacer("_", " ", ".", " ")

// words turns a code such as budget_exceeded into "Budget exceeded".
func words(code any) string { return capital(separators.Replace(fmt.Sprint(code))) }

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return capital(strings.TrimSuffix(text, ".")) + "."
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// short keeps both ends of a long id, since ids made together may start alike.
func short(id string) string {
	if runes := []rune(id); len(runes) > 20 {
		return string(runes[:10]) + "…" + string(runes[len(runes)-6:])
	}
	return id
}

// actor turns agent:pantry into "pantry (agent)".
func actor(recorded string) string {
	role, client, found := strings.Cut(recorded, ":")
	if !found || role == client {
		return role
	}
	return client + " (" + role + ")"
}

func link(list, id string) string { return Root + "/" + list + "/" + url.PathEscape(id) }

// Standing says whether a mandate can still be used.
func (w view) Standing(m api.Mandate) string {
	switch {
	case m.Revoked:
		return "revoked"
	case m.ExpiresAt != nil && !w.now.Before(*m.ExpiresAt):
		return "expired"
	case m.Budget != nil && m.Budget.Remaining <= 0, m.MaxUses != nil && m.Uses >= *m.MaxUses:
		return "used_up"
	}
	return "active"
}

// Blocking returns the first of a mandate's parents that can no longer be used.
func (w view) Blocking(parents []api.Mandate) *api.Mandate {
	if i := slices.IndexFunc(parents, func(m api.Mandate) bool { return w.Standing(m) != "active" }); i >= 0 {
		return &parents[i]
	}
	return nil
}

// Ahead reports whether a time is still to come.
func (w view) Ahead(t *time.Time) bool { return t != nil && t.After(w.now) }

func accountLink(id string) string { return Root + "/account?id=" + url.QueryEscape(id) }
