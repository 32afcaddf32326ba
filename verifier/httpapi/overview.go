package httpapi

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func overview(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		return constant(func(ctx context.Context) (api.Overview, error) { return s.Overview(ctx, callerOf(c)) })(c)
	}
}
