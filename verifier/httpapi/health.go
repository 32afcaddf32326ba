package httpapi

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/singleflight"

	"github.com/mandated-ap2/mandated/verifier"
)

const healthPath = "/healthz"

// health is never refused, so checks that overlap share one question to the database.
func health(s *verifier.Service) echo.HandlerFunc {
	type status struct {
		Status string `json:"status"`
	}
	var pings singleflight.Group
	return func(c echo.Context) error {
		_, err, _ := pings.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), handlerTimeout)
			defer cancel()
			return nil, s.Healthy(ctx)
		})
		return reply(c, http.StatusOK, status{"ok"}, err)
	}
}
