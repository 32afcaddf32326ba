package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const maxExports = 2

var exportTypes = map[string]string{api.CSV: "text/csv; charset=utf-8", api.JSONLines: "application/x-ndjson"}

func exportAttempts(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		var q api.ExportQuery
		if err := bind(c, &q); err != nil {
			return err
		}
		if q.Page != (api.Page{}) {
			return api.BadRequest("an export has no pages, so it takes neither limit nor cursor")
		}
		return streamAttempts(c, s, q.AttemptQuery, cmp.Or(q.Format, api.CSV))
	}
}

// streamAttempts outlives the handler's time limit, and ends when a write fails.
func streamAttempts(c echo.Context, s *verifier.Service, q api.AttemptQuery, format string) error {
	// An export can take minutes, so it gives back its turn among the lists.
	t := ticketOf(c)
	if err := borrow(c.Request().Context(), &t.work, t.room.exports, 1); err != nil {
		return err
	}
	out := download{c.Response(), "attempts", format}
	err := s.ExportAttempts(context.WithoutCancel(c.Request().Context()), callerOf(c), q, format, out)
	if err != nil && c.Response().Committed {
		out.abort()
	}
	return err
}

// A download gives each write its own time limit.
type download struct {
	response *echo.Response
	name     string
	format   string
}

func (d download) Write(text []byte) (int, error) {
	header := d.response.Header()
	header.Set(echo.HeaderContentType, exportTypes[d.format])
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+d.name+"."+d.format+`"`)
	header.Set(echo.HeaderCacheControl, "no-store")
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	control := http.NewResponseController(d.response.Writer)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	n, err := d.response.Write(text)
	return n, cmp.Or(err, control.Flush())
}

// abort keeps the reply from ending properly, so that the caller's HTTP client reports an error.
func (d download) abort() {
	_ = http.NewResponseController(d.response.Writer).SetWriteDeadline(time.Unix(1, 0)) // the connection may be gone
}
