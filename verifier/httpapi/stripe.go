package httpapi

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
)

// stripeEvent does not bind the body, since the signature covers its exact bytes.
func stripeEvent(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := readBody(c)
		if err == nil {
			err = s.NotifyCharger(c.Request().Context(), c.Request().Header.Get("Stripe-Signature"), body)
		}
		if err != nil {
			return err
		}
		return c.NoContent(http.StatusNoContent)
	}
}
