package console

import (
	"bytes"
	"html/template"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// pages holds each page inside its own copy of the layout.
var pages = sync.OnceValue(func() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(formats).ParseFS(files, "templates/*.html"))
	names, _ := fs.Glob(files, "templates/pages/*.html") // fails only for a bad pattern
	all := map[string]*template.Template{}
	for _, name := range names {
		all[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(layout.Clone()).ParseFS(files, name))
	}
	return all
})

// show renders a page, unless finding its data failed.
func (v *visit) show(page string, data any, err error) error {
	if err != nil {
		return err
	}
	pause, err := v.service.Pause(v.ctx)
	if err != nil {
		return err
	}
	return v.render(page, data, *pause.Paused)
}

func (v *visit) render(page string, data any, paused bool) error {
	var html bytes.Buffer
	err := pages()[page].Execute(&html, view{
		Data: data, Caller: v.caller, Token: v.token(), Form: v.form, Paused: paused, Problem: v.problem,
		path: v.echo.Request().URL.EscapedPath(), now: v.service.Now(),
	})
	if err != nil {
		return err
	}
	status := http.StatusOK
	if v.problem != nil {
		status = v.problem.Status
	}
	return v.host.Send(v.echo, status, echo.MIMETextHTMLCharsetUTF8, html.Bytes())
}

// showAgain returns a page with an error on it, such as a form with what was typed and why it was refused.
func (v *visit) showAgain(form handler, refusal error) error {
	v.problem = verifier.ProblemOf(refusal)
	if err := form(v); err != nil {
		return err
	}
	return refusal
}

// A view is what a template sees.
type view struct {
	Data    any
	Caller  verifier.Caller
	Token   string
	Form    url.Values
	Paused  bool
	Problem *api.Problem

	path string
	now  time.Time
}

// With gives a part of a page its own data.
func (w view) With(data any) view {
	w.Data = data
	return w
}

func (w view) Admin() bool { return w.Caller.Role == api.Admin }

// Done says what the action that led here did.
func (w view) Done() string { return outcomes[w.Form.Get("done")] }

// Back is where a confirmation page was reached from.
func (w view) Back() string {
	if strings.HasPrefix(w.path, exceptionsPath) {
		return exceptionsPath
	}
	return path.Dir(w.path)
}

// Filtered is another address with this page's filters.
func (w view) Filtered(path string) string { return w.address(path, "") }

type pager struct{ First, Next string }

func (w view) Pager(next *string) (p pager) {
	if w.Form.Has("cursor") {
		p.First = w.address(w.path, "")
	}
	if next != nil {
		p.Next = w.address(w.path, *next)
	}
	return p
}

func (w view) address(path, cursor string) string {
	query := maps.Clone(w.Form)
	query.Del("done")
	query.Del("cursor")
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

type section struct {
	Name, URL string
	Icon      string // an SVG path
	Current   bool
}

func (w view) Sections() []section {
	under := func(name string) bool { return strings.HasPrefix(w.path, Root+"/"+name) }
	return []section{
		{"Overview", Root, "M4 4h6v9H4zM14 4h6v5h-6zM14 13h6v7h-6zM4 17h6v3H4z", path.Clean(w.path) == Root},
		{"Attempts", Root + "/attempts", "M4 8h15l-4-4M20 16H5l4 4", under("attempt")},
		{"Mandates", Root + "/mandates", "M6 3h8l5 5v13H6zM9.5 14l2 2 4-4.5", under("mandate")},
		{"Exceptions", exceptionsPath, "M12 4l9 16H3zM12 10.5v4M12 17.2v.1", under("exception")},
		{"Accounts", Root + "/accounts", "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM4.5 20.5c1-7 14-7 15 0", under("account")},
	}
}
