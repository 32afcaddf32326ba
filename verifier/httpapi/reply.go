package httpapi

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func reply(c echo.Context, status int, body any, err error) error {
	if err != nil {
		return err
	}
	return write(c, status, echo.MIMEApplicationJSON, body)
}

func write(c echo.Context, status int, contentType string, body any) error {
	// A detail may quote a bad request, which need not be UTF-8.
	text, err := json.Marshal(body, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentLength, strconv.Itoa(len(text)))
	header.Set(echo.HeaderCacheControl, "no-store")
	header.Set(echo.HeaderXContentTypeOptions, "nosniff")
	return send(c, status, contentType, text)
}

// send gives up the request's room before it writes, since the peer may never read.
func send(c echo.Context, status int, contentType string, text []byte) error {
	if t := ticketOf(c); t != nil {
		if len(text) > smallBytes {
			control := http.NewResponseController(c.Response().Writer)
			defer t.room.replies.Add(len(text), func() { _ = control.SetWriteDeadline(time.Now()) })() // fails only if closed
		}
		t.leave()
	}
	return c.Blob(status, contentType, text)
}

func writeProblem(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	problem := problemOf(err, c.Request())
	switch {
	case problem.Temporary():
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	case problem.Status == http.StatusUnauthorized:
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	answerEarly(c, func() { _ = write(c, problem.Status, "application/problem+json", problem) }) // nobody is left to tell
}

func problemOf(err error, request *http.Request) *api.Problem {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		reason := strings.ReplaceAll(strings.ToLower(http.StatusText(routing.Code)), " ", "_")
		return api.NewProblem(routing.Code, reason, "there is no call %s %.200s; /openapi.yaml lists them", request.Method, request.URL.EscapedPath())
	}
	return verifier.ProblemOf(err)
}
