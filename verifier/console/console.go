// Package console serves the pages on which auditors read the ledger and admins act on it.
// They are rendered on the server from embedded files, and use no script.
//
// Package httpapi mounts it, and is its [Host]: see the example of [github.com/mandated-ap2/mandated/verifier/httpapi.New].
package console

import (
	"context"
	"embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Root is the path under which the console is served.
const Root = "/console"

//go:embed static templates
var files embed.FS

// A Host is the server that the console is part of. Through it, pages share the API's limits and its rules for input.
type Host interface {
	// Identify runs a look-up that anyone can cause, and counts the request as its caller's.
	Identify(c echo.Context, lookUp func(context.Context) (verifier.Caller, error)) (verifier.Caller, error)
	// Body, AwaitWork and AwaitList each wait for room, and give back what the request held before.
	Body(c echo.Context) ([]byte, error)
	AwaitWork(c echo.Context) error
	AwaitList(c echo.Context) error
	// OverTLS reports whether the request came over TLS, to us or to a trusted proxy.
	OverTLS(c echo.Context) bool
	// Validate checks a request by its validate tags.
	Validate(request any) error
	Send(c echo.Context, status int, contentType string, body []byte) error
	// Export streams attempts as a download.
	Export(c echo.Context, query api.AttemptQuery) error
}

type console struct {
	service *verifier.Service
	host    Host
}

// Mount adds the console's routes under [Root].
func Mount(e *echo.Echo, service *verifier.Service, host Host) {
	con := &console{service, host}
	g := e.Group(Root, protect)
	get := func(path string, page handler) { g.GET(path, con.visit(signedIn(page))) }
	post := func(path string, action handler) { g.POST(path, con.visit(signedIn(action))) }
	// An admin's action has a page that asks for confirmation, and posts to its own address.
	confirm := func(path string, ask handler, act action) {
		get(path, adminOnly(ask))
		post(path, adminOnly(confirmed(ask, act)))
	}

	g.FileFS("/static/console.css", "static/console.css", files)
	g.FileFS("/static/mark.svg", "static/mark.svg", files)
	g.GET("/sign-in", con.visit(signInPage))
	g.POST("/sign-in", con.visit(signIn))
	post("/sign-out", signOut)

	get("", overview)
	get("/", overview)
	get("/search", search)
	get("/attempts", attempts)
	get("/attempts.csv", exportAttempts)
	get("/attempts/:id", attempt)
	get("/attempts/:id/evidence", downloadEvidence)
	get("/mandates", mandates)
	get("/mandates/:id", mandatePage)
	get("/exceptions", exceptions)
	get("/accounts", accounts)
	get("/account", account) // its id goes in the query, since a browser would resolve a path's ".."
	g.RouteNotFound("/*", con.visit(signedIn(noSuchPage)))

	confirm("/attempts/:id/review", askAboutAttempt("review"), review)
	confirm("/attempts/:id/resolve", askAboutAttempt("resolve"), resolve)
	confirm("/mandates/:id/revoke", askToRevoke, revoke)
	confirm("/exceptions/:id/close", askToClose, closeException)
	confirm("/pause", askToPause, setPause)
}

const securityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func protect(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderContentSecurityPolicy, securityPolicy)
		header.Set(echo.HeaderCacheControl, "no-store")
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		header.Set(echo.HeaderReferrerPolicy, "same-origin")
		return next(c)
	}
}

func noSuchPage(*visit) error {
	return api.NewProblem(http.StatusNotFound, "not_found", "the console has no page at this address")
}
