package httpapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// readBody returns a request's body once there is room to work on it.
func readBody(c echo.Context) ([]byte, error) {
	request, t := c.Request(), ticketOf(c)
	body, err := receive(request, t)
	if err != nil {
		return nil, err
	}
	return body, t.awaitWork(request.Context(), len(body))
}

func receive(request *http.Request, t *ticket) (body []byte, err error) {
	size := request.ContentLength
	if size > maxBodyBytes {
		return nil, errTooLarge
	}
	if size < 0 { // not declared: it is small until it proves otherwise, and then as large as can be
		if body, err = readUpTo(nil, request.Body, smallBytes+1); err != nil || len(body) <= smallBytes {
			return body, err
		}
		size = maxBodyBytes + 1
	}
	if size > smallBytes {
		if err := t.awaitLargeBody(request.Context(), size); err != nil {
			return nil, err
		}
	}
	if body, err = readUpTo(body, request.Body, size); len(body) > maxBodyBytes {
		return nil, errTooLarge
	}
	return body, err
}

var errTooLarge = api.NewProblem(http.StatusRequestEntityTooLarge, "body_too_large", "the body is over %d bytes", maxBodyBytes)

// readUpTo continues a body until it ends or has this size.
func readUpTo(start []byte, rest io.Reader, size int64) ([]byte, error) {
	body := bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), start...))
	if _, err := body.ReadFrom(io.LimitReader(rest, size-int64(len(start)))); err != nil {
		return nil, api.BadRequest("the body did not arrive whole within %s", readTimeout)
	}
	return body.Bytes(), nil
}

// answerEarly answers a request whose large body may still be arriving, and then discards the rest. If the
// connection closed at once, a client that reads only after it has sent would see a reset, not the answer.
func answerEarly(c echo.Context, answer func()) {
	control := http.NewResponseController(c.Response().Writer)
	duplex := c.Request().ContentLength > smallBytes && control.EnableFullDuplex() == nil
	if duplex {
		c.Response().Header().Set(echo.HeaderConnection, "close")
	}
	answer()
	if duplex && control.Flush() == nil {
		_, _ = io.CopyN(io.Discard, c.Request().Body, 2*maxBodyBytes) // the answer is out, however this ends
	}
}
