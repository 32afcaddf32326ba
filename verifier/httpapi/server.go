// Package httpapi serves a [verifier.Service] over HTTP. routes.go lists the calls, and who may make them.
package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/internal/overload"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/console"
)

const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 16 << 10

	headerTimeout   = 5 * time.Second
	readTimeout     = 15 * time.Second
	handlerTimeout  = 20 * time.Second
	writeTimeout    = 40 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 10 * time.Second
)

// New returns the API's handler, with the default rates.
func New(service *verifier.Service, log *slog.Logger) http.Handler {
	return NewWithRates(service, log, Rates{})
}

// NewWithRates is [New] with other rate limits.
func NewWithRates(service *verifier.Service, log *slog.Logger, rates Rates) http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = writeProblem
	e.Pre(routeByEscapedPath)
	e.Use(logRequests(log), recoverPanics, limitTime, newGate(service, rates).admit)
	addRoutes(e, service)
	console.Mount(e, service, consoleHost{service})
	return e
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	listener = overload.Listen(server, listener, maxConnections)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("shutting down", "grace", shutdownTimeout)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
