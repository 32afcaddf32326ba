package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-playground/validator/v10"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	maxIDBytes   = 512
	maxNoteBytes = 4096
)

// textLimits are the validate tags for text that we store.
var textLimits = map[string]int{"id": maxIDBytes, "note": maxNoteBytes, "text": maxBodyBytes}

var rules = newRules()

func newRules() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return cmp.Or(name, field.Tag.Get("query"))
	})
	register := func(tag string, rule validator.Func) { _ = v.RegisterValidation(tag, rule) } // fails only for a blank tag
	for tag, limit := range textLimits {
		register(tag, func(f validator.FieldLevel) bool { return isText(f.Field().String(), limit) })
	}
	register("money", func(f validator.FieldLevel) bool { return moneyError(f.Field().Interface()) == nil })
	register("currency", func(f validator.FieldLevel) bool { return mandate.ValidCurrency(f.Field().String()) })
	register("nocard", func(f validator.FieldLevel) bool { return !hasCardNumber(v, f.Field().String(), f.Param() == "whole") })
	return v
}

func validate(request any) error {
	failures, ok := errors.AsType[validator.ValidationErrors](rules.Struct(request))
	if !ok {
		return nil
	}
	_, place, _ := strings.Cut(strings.Replace(failures[0].Namespace(), ".Page.", ".", 1), ".")
	return api.BadRequest("%.200s %s", place, explainRule(failures[0]))
}

func explainRule(failure validator.FieldError) string {
	switch tag, param := failure.Tag(), failure.Param(); tag {
	case "required":
		return "is required"
	case "required_without":
		return "is required, or else checkout_receipt"
	case "excluded_with":
		return "cannot come with payment_receipt: post one receipt at a time"
	case "required_if":
		return "is required when the " + strings.Replace(strings.ToLower(param), " ", " is ", 1)
	case "oneof":
		return fmt.Sprintf("must be one of %s, not %.100q", strings.ReplaceAll(param, " ", ", "), failure.Value())
	case "min":
		return "must be at least " + param
	case "max":
		if failure.Kind() == reflect.Slice {
			return "must have at most " + param + " elements"
		}
		return "must be at most " + param
	case "unique":
		return "must each have an id of their own"
	case "money":
		return "is not valid: " + moneyError(failure.Value()).Error()
	case "currency":
		return "must be under an ISO 4217 currency, such as EUR"
	case "nocard":
		return "looks like a card number, which must never be sent here: use your provider's token"
	default:
		return textRule(textLimits[tag])
	}
}

// isText reports whether PostgreSQL can store a string, and it is not too long.
func isText(text string, limit int) bool {
	return len(text) <= limit && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

func textRule(limit int) string {
	return fmt.Sprintf("must be UTF-8 text of at most %d bytes, with no U+0000", limit)
}

func moneyError(value any) error {
	amount, _ := value.(mandate.Amount)
	return amount.Validate()
}

var (
	cardDigits = regexp.MustCompile(`\b\d(?:[ .-]?\d){12,18}\b`)
	// cardLayout finds a number that cardDigits runs past, into an expiry date or a security code.
	cardLayout = regexp.MustCompile(`\b\d{4}[ .-]?(?:\d{4}[ .-]?\d{4}[ .-]?\d{4}|\d{6}[ .-]?\d{4,5})\b`)
	notDigit   = regexp.MustCompile(`\D`)
)

// hasCardNumber looks inside the text, or only at the whole of it: part of an id is often all digits by chance.
func hasCardNumber(v *validator.Validate, text string, whole bool) bool {
	for _, digits := range append(cardDigits.FindAllString(text, -1), cardLayout.FindAllString(text, -1)...) {
		if (!whole || digits == strings.TrimSpace(text)) && v.Var(notDigit.ReplaceAllString(digits, ""), "luhn_checksum") == nil {
			return true
		}
	}
	return false
}
