package httpapi

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/internal/overload"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// consoleHost holds the console's pages to the same limits and rules as the API's calls.
type consoleHost struct {
	service *verifier.Service
	proxies Proxies
}

func (h consoleHost) OverTLS(c echo.Context) bool { return h.proxies.overTLS(c.Request()) }

func (consoleHost) Identify(c echo.Context, lookUp func(context.Context) (verifier.Caller, error)) (caller verifier.Caller, err error) {
	ctx, t := c.Request().Context(), ticketOf(c)
	if err := borrow(ctx, &t.work, t.room.lookups, 1); err != nil {
		return caller, err
	}
	defer t.work.Return()
	if t.caller, err = lookUp(ctx); err == nil {
		overload.Favour(ctx)
	}
	return t.caller, err
}

// Body keeps forms small, since one is read before its sender is known.
func (consoleHost) Body(c echo.Context) ([]byte, error) {
	if size := c.Request().ContentLength; size < 0 || size > smallBytes {
		return nil, api.BadRequest("a form must declare its length, of at most %d bytes", smallBytes)
	}
	return readBody(c)
}

func (consoleHost) AwaitWork(c echo.Context) error {
	return ticketOf(c).awaitWork(c.Request().Context(), 0)
}

func (consoleHost) AwaitList(c echo.Context) error {
	return ticketOf(c).awaitList(c.Request().Context())
}

func (consoleHost) Validate(request any) error { return validate(request) }

func (consoleHost) Send(c echo.Context, status int, contentType string, body []byte) error {
	return send(c, status, contentType, body)
}

func (h consoleHost) Export(c echo.Context, query api.AttemptQuery) error {
	return streamAttempts(c, h.service, query, api.CSV)
}
