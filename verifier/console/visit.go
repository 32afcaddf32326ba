package console

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-playground/form/v4"
	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A visit is one request.
type visit struct {
	*console
	echo    echo.Context
	ctx     context.Context
	form    url.Values // the query of a GET or the body of a POST, without its blank fields
	session string
	caller  verifier.Caller
	problem *api.Problem // what went wrong, for the page to show
}

type handler func(*visit) error

// visit shows a handler's error as a page, and passes it on for the request log.
func (con *console) visit(handle handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		v := &visit{console: con, echo: c, ctx: c.Request().Context()}
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err != nil && !c.Response().Committed {
			v.problem = verifier.ProblemOf(err)
			_ = v.render("problem", nil, false) // if this fails too, the host answers
		}
		return err
	}
}

var sameOrigin = http.NewCrossOriginProtection()

func (v *visit) posted() bool { return v.echo.Request().Method == http.MethodPost }

func (v *visit) readForm() (err error) {
	if sameOrigin.Check(v.echo.Request()) != nil {
		return forbidden("this form came from another site")
	}
	text := []byte(v.echo.QueryString())
	if v.posted() {
		if text, err = v.host.Body(v.echo); err != nil {
			return err
		}
	}
	if v.form, err = url.ParseQuery(string(text)); err != nil {
		return api.BadRequest("the form is not valid: %.100s", err)
	}
	maps.DeleteFunc(v.form, func(_ string, values []string) bool { return values[0] == "" })
	return nil
}

// A filter has the names of the API's query, and a form those of its JSON.
var filterDecoder, formDecoder = newDecoder("query"), newDecoder("json")

func newDecoder(tag string) *form.Decoder {
	decoder := form.NewDecoder()
	decoder.SetTagName(tag)
	decoder.RegisterCustomTypeFunc(func(values []string) (any, error) { return time.Parse(time.DateOnly, values[0]) }, time.Time{})
	return decoder
}

// bind reads the form into one of the API's requests.
func (v *visit) bind(into any) error {
	decoder := filterDecoder
	if v.posted() {
		decoder = formDecoder
	}
	if wrong, ok := decoder.Decode(into, v.form).(form.DecodeErrors); ok { //nolint:errorlint // Decode does not wrap
		name := slices.Min(slices.Collect(maps.Keys(wrong)))
		return api.BadRequest("%.100q is not a valid value of %.100s", v.form.Get(name), name)
	}
	return v.host.Validate(into)
}

// id returns what the page is about, from its path or else its query.
func (v *visit) id() (string, error) {
	id, err := url.PathUnescape(v.echo.Param("id"))
	if err != nil || id == "" {
		id = v.echo.QueryParam("id")
	}
	return id, v.host.Validate(&struct {
		ID string `query:"id" validate:"required,id"`
	}{id})
}

// load calls a method of the service with the page's id.
func load[T any](v *visit, method func(context.Context, verifier.Caller, string) (T, error)) (found T, err error) {
	id, err := v.id()
	if err != nil {
		return found, err
	}
	return method(v.ctx, v.caller, id)
}

const (
	pageSize  = 25
	briefSize = 8 // of a list within another page
)

// page is the part of a list that the address asks for.
func (v *visit) page() api.Page { return api.Page{Limit: new(pageSize), Cursor: v.form.Get("cursor")} }

func (v *visit) redirect(to string) error { return v.echo.Redirect(http.StatusSeeOther, to) }

func forbidden(detail string) error {
	return api.NewProblem(http.StatusForbidden, "forbidden", "%s", detail)
}

func hasStatus(err error, statuses ...int) bool {
	return err != nil && slices.Contains(statuses, verifier.ProblemOf(err).Status)
}
