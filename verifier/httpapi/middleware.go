package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
)

// routeByEscapedPath keeps an escaped slash inside its id. Echo would otherwise
// hand over some ids decoded and others not.
func routeByEscapedPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if url := c.Request().URL; url.RawPath == "" {
			url.RawPath = url.EscapedPath()
		}
		return next(c)
	}
}

// logRequests logs the route, never the path, a header or a body: any of those could hold a secret.
func logRequests(log *slog.Logger, served func(method, route string, status int, took time.Duration)) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			id, start := strconv.FormatUint(rand.Uint64(), 36), time.Now()
			c.Response().Header().Set(echo.HeaderXRequestID, id)
			level, attrs := slog.LevelInfo, make([]slog.Attr, 0, 8)
			if err := next(c); err != nil {
				c.Error(err)
				problem := problemOf(err, c.Request())
				attrs = append(attrs, slog.String("reason", problem.Reason))
				if problem.Status >= http.StatusInternalServerError {
					level, attrs = slog.LevelError, append(attrs, slog.String("error", err.Error()))
				}
			} else if isProbe(c) {
				level = slog.LevelDebug
			}
			took := time.Since(start)
			if served != nil {
				served(c.Request().Method, c.Path(), c.Response().Status, took)
			}
			log.LogAttrs(c.Request().Context(), level, "request", append(attrs,
				slog.String("request_id", id), slog.String("method", c.Request().Method), slog.String("route", c.Path()),
				slog.Int("status", c.Response().Status), slog.String("client", callerOf(c).Client), slog.Duration("took", took))...)
			return nil
		}
	}
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}

func limitTime(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), handlerTimeout)
		defer cancel()
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}
