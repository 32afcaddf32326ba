package httpapi

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// allow admits the holders of a key with one of the roles.
func allow(roles ...api.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := ticketOf(c).unidentified; err != nil {
				return err
			}
			caller := callerOf(c)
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
	if t := ticketOf(c); t != nil {
		return t.caller
	}
	return verifier.Caller{}
}
