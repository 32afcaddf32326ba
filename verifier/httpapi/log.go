package httpapi

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/internal/overload"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// exportLog outlives the handler's time limit, and ends when a write fails.
func exportLog(s *verifier.Service) echo.HandlerFunc {
	exports := overload.NewPool(maxExports, maxShortQueue, maxQueueWait)
	return func(c echo.Context) error {
		if err := bind(c, &struct{}{}); err != nil {
			return err
		}
		if err := borrow(c.Request().Context(), &ticketOf(c).work, exports, 1); err != nil {
			return err
		}
		out := download{c.Response(), "log", api.JSONLines}
		err := s.ExportLog(context.WithoutCancel(c.Request().Context()), out)
		if err != nil && c.Response().Committed {
			out.abort()
		}
		return err
	}
}
