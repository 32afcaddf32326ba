package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// check outlives the handler's time limit. It writes at least a line a second, and
// ends when a write fails: that is how it learns that the caller has gone.
func check(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := bind(c, &struct{}{}); err != nil {
			return err
		}
		err := s.Check(context.WithoutCancel(c.Request().Context()), func(update api.CheckUpdate) error { return writeLine(c.Response(), update) })
		if err != nil && c.Response().Committed {
			_ = writeLine(c.Response(), api.CheckUpdate{Problem: verifier.ProblemOf(err)}) // the caller may have gone
		}
		return err
	}
}

func writeLine(response *echo.Response, update api.CheckUpdate) error {
	header := response.Header()
	header.Set(echo.HeaderContentType, "application/x-ndjson")
	header.Set(echo.HeaderCacheControl, "no-store")
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	control := http.NewResponseController(response.Writer)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	if err := json.MarshalEncode(jsontext.NewEncoder(response), &update); err != nil {
		return err
	}
	return control.Flush()
}
