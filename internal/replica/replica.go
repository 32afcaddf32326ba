// Package replica assembles one running mandated from a data folder: its keys,
// its database, the service and the HTTP server.
package replica

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mandated-ap2/mandated/internal/metrics"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

// Config sets up a replica.
type Config struct {
	Listen      string
	TLS         TLS
	Proxies     httpapi.Proxies
	Metrics     MetricsAddress
	DataDir     string
	DatabaseURL string // "" for the embedded database
	Rates       httpapi.Rates
	// Service needs no keys: those that it lacks come from the data folder. Its Log is required.
	Service verifier.Config
}

// A Replica is ready to serve.
type Replica struct {
	URL        string
	MetricsURL string // "" if they are not served
	AdminKey   string
	Service    *verifier.Service

	listener     net.Listener
	scrapes      net.Listener // nil if metrics are not served
	certificate  *certificate // nil for plain HTTP
	metrics      *metrics.Metrics
	options      httpapi.Options
	log          *slog.Logger
	databaseDied <-chan struct{} // nil for a database that is not ours
	closers      []func() error
}

// Open starts everything but the answering of requests. Close undoes it.
func Open(ctx context.Context, config Config) (*Replica, error) {
	r := &Replica{metrics: metrics.New(), log: config.Service.Log}
	r.options = httpapi.Options{Rates: config.Rates, Proxies: config.Proxies, Served: r.metrics.TimeRequest}
	config.Service.Answered = r.metrics.CountDecision
	if err := r.open(ctx, config); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Replica) open(ctx context.Context, config Config) error {
	unlock, err := postgres.LockDir(config.DataDir)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, unlock)
	if err := r.listen(config.Listen, config.TLS); err != nil {
		return err
	}
	if err := r.listenForScrapes(config.Metrics); err != nil {
		return err
	}
	if err := loadKeys(config.DataDir, &config.Service); err != nil {
		return err
	}
	pool, err := r.openDatabase(ctx, config)
	if err != nil {
		return err
	}
	if r.Service, err = verifier.Start(ctx, pool, config.Service); err != nil {
		return err
	}
	r.AdminKey = config.Service.AdminKey
	r.onClose(r.Service.Close)
	r.metrics.WatchService(r.Service, r.log)
	return nil
}

func (r *Replica) onClose(undo func()) {
	r.closers = append(r.closers, func() error { undo(); return nil })
}

// Serve answers requests until ctx ends or the embedded database dies; Close then says why it died.
func (r *Replica) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-r.databaseDied:
			stop()
		case <-ctx.Done():
		}
	}()
	servers, serving := errgroup.WithContext(ctx)
	servers.Go(func() error { return r.serveAPI(serving) })
	if r.scrapes != nil {
		servers.Go(func() error {
			return httpapi.Serve(serving, r.scrapes, r.metrics.Handler(), r.log.With("server", "metrics"))
		})
	}
	return servers.Wait()
}

func (r *Replica) serveAPI(ctx context.Context) error {
	handler := httpapi.NewWith(r.Service, r.log, r.options)
	if r.certificate == nil {
		return httpapi.Serve(ctx, r.listener, handler, r.log)
	}
	go r.certificate.watch(ctx)
	return httpapi.ServeTLS(ctx, r.listener, r.certificate.tlsConfig(), handler, r.log)
}

// Close stops what Open started, in reverse order.
func (r *Replica) Close() error {
	var err error
	for _, undo := range slices.Backward(r.closers) {
		err = errors.Join(err, undo())
	}
	r.closers = nil
	return err
}
