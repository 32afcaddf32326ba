// Package httpapi serves a [verifier.Service] over HTTP. routes.go lists the calls, and who may make them.
package httpapi

import (
	"context"
	"crypto/tls"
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

// Options change what [NewWith] returns.
type Options struct {
	Rates   Rates
	Proxies Proxies
	// Served, if set, is told of each request. The route is a pattern, or "" if none matched.
	Served func(method, route string, status int, took time.Duration)
}

// New returns the API's handler, with the default rates and no trusted proxy.
func New(service *verifier.Service, log *slog.Logger) http.Handler {
	return NewWith(service, log, Options{})
}

// NewWith is [New] with options.
func NewWith(service *verifier.Service, log *slog.Logger, options Options) http.Handler {
	e := echo.New()
	e.HTTPErrorHandler = writeProblem
	e.Pre(routeByEscapedPath)
	e.Use(logRequests(log, options.Served), recoverPanics, limitTime, newGate(service, options.Rates, options.Proxies).admit)
	addRoutes(e, service)
	console.Mount(e, service, consoleHost{service, options.Proxies})
	return e
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	return serve(ctx, listener, nil, handler, log)
}

// ServeTLS is [Serve] over TLS. It speaks only HTTP/1.1, since the bounds on memory count one request to a connection.
func ServeTLS(ctx context.Context, listener net.Listener, config *tls.Config, handler http.Handler, log *slog.Logger) error {
	config = config.Clone()
	config.NextProtos = []string{"http/1.1"}
	return serve(ctx, listener, config, handler, log)
}

func serve(ctx context.Context, listener net.Listener, config *tls.Config, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, TLSConfig: config, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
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
