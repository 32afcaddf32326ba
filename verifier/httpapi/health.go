package httpapi

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/singleflight"

	"github.com/mandated-ap2/mandated/verifier"
)

const (
	healthPath = "/healthz"
	livePath   = "/livez"
)

type probeReply struct {
	Status string `json:"status"`
}

func isProbe(c echo.Context) bool { return c.Path() == healthPath || c.Path() == livePath }

// live asks nothing of the database, whose outage a restart would not cure.
func live(c echo.Context) error { return reply(c, http.StatusOK, probeReply{"ok"}, nil) }

// health is never refused, so checks that overlap share one question to the database.
func health(s *verifier.Service) echo.HandlerFunc {
	var pings singleflight.Group
	return func(c echo.Context) error {
		_, err, _ := pings.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), handlerTimeout)
			defer cancel()
			return nil, s.Healthy(ctx)
		})
		return reply(c, http.StatusOK, probeReply{"ok"}, err)
	}
}
