package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const callerKey = "caller"

// allow admits the holders of a key with one of the roles.
func allow(s *verifier.Service, roles ...api.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			scheme, secret, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
			if !strings.EqualFold(scheme, "Bearer") {
				return api.NewProblem(http.StatusUnauthorized, "unauthorized", "send an API key, as Authorization: Bearer KEY")
			}
			caller, err := s.Authenticate(c.Request().Context(), strings.TrimSpace(secret))
			if err != nil {
				return err
			}
			c.Set(callerKey, caller)
			if !slices.Contains(roles, caller.Role) {
				return api.NewProblem(http.StatusForbidden, "forbidden", "this key has the role %s, and the call is for %v", caller.Role, roles)
			}
			return next(c)
		}
	}
}

// unconfined keeps a key for one account away from what all accounts share.
func unconfined(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := callerOf(c).Unconfined(); err != nil {
			return err
		}
		return next(c)
	}
}

func callerOf(c echo.Context) verifier.Caller {
	caller, _ := c.Get(callerKey).(verifier.Caller)
	return caller
}
