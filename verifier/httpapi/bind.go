package httpapi

import (
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// bind reads and validates a request. Echo's own Bind would take repeated
// members, trailing junk and XML, and would let a misspelt dry_run move money.
func bind(c echo.Context, into any) error {
	decode := bindBody
	if c.Request().Method == http.MethodGet {
		decode = bindQuery
	}
	if err := decode(c, into); err != nil {
		return err
	}
	return validate(into)
}

func bindBody(c echo.Context, into any) error {
	request := c.Request()
	if request.URL.RawQuery != "" {
		return api.BadRequest("this call takes no query: its members go in the JSON body")
	}
	body, err := readBody(c)
	if err != nil || len(body) == 0 {
		return err // an empty body is as {}: validation names what is missing
	}
	return explainJSON(json.Unmarshal(body, into, json.RejectUnknownMembers(true)))
}

// explainJSON says where a body went wrong. It never repeats a value, which might be a secret.
func explainJSON(err error) error {
	if err == nil {
		return nil
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return api.BadRequest("the body is not valid JSON: %.300s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	place := "the body"
	if wrong.JSONPointer != "" {
		place = strings.ReplaceAll(string(wrong.JSONPointer[1:]), "/", ".")
	}
	switch {
	case errors.Is(wrong.Err, json.ErrUnknownName):
		return api.BadRequest("%.200s is not a member of this request", place)
	case wrong.Err != nil && wrong.GoType != timeType && !errors.Is(wrong.Err, strconv.ErrSyntax):
		return api.BadRequest("%.200s is not valid: %.300s", place, wrong.Err)
	}
	return api.BadRequest("%.200s must be %s", place, jsonKind(wrong.GoType))
}

var timeType = reflect.TypeFor[time.Time]()

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonKind(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Slice:
		return "an array"
	}
	if t == timeType {
		return "an RFC 3339 time"
	}
	return "a JSON object"
}

// bindQuery refuses a parameter that it does not know: a misspelt filter must not list everything.
func bindQuery(c echo.Context, into any) error {
	query, err := url.ParseQuery(c.QueryString())
	if err != nil {
		return api.BadRequest("the query is not valid: %.300s", err)
	}
	request := reflect.ValueOf(into).Elem()
	fields := reflect.VisibleFields(request.Type())
	for name, values := range query {
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("query") == name })
		switch {
		case name == "" || i < 0:
			return api.BadRequest("%.200q is not a parameter of this call", name)
		case len(values) > 1:
			return api.BadRequest("the parameter %s is repeated", name)
		case values[0] != "" && parseParameter(values[0], request.FieldByIndex(fields[i].Index).Addr().Interface()) != nil:
			return api.BadRequest("%s must be %s, not %.100q", name, jsonKind(fields[i].Type), values[0])
		}
	}
	if len(fields) > 0 { // only lists take parameters
		return ticketOf(c).awaitList(c.Request().Context())
	}
	return ticketOf(c).awaitWork(c.Request().Context(), 0)
}

func parseParameter(text string, into any) error {
	switch into := into.(type) {
	case *string:
		*into = text
		return nil
	case *time.Time:
		return into.UnmarshalText([]byte(text))
	}
	return json.Unmarshal([]byte(text), into) // a number or a boolean
}

func pathID(c echo.Context, name string) (string, error) {
	raw := c.Param(name)
	if strings.Contains(raw, "/") { // Echo lets a route's last parameter take the rest of the path
		return "", echo.ErrNotFound
	}
	id, err := url.PathUnescape(raw)
	if err != nil || id == "" || !isText(id, maxIDBytes) {
		return "", api.BadRequest("the %s in the path %s", name, textRule(maxIDBytes))
	}
	return id, nil
}
