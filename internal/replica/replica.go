// Package replica assembles one running mandated from a data folder: its keys,
// its database, the service and the HTTP server.
package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

// Config sets up a replica.
type Config struct {
	Listen      string
	DataDir     string
	DatabaseURL string // "" for the embedded database
	Rates       httpapi.Rates
	// Service needs no keys: those that it lacks come from the data folder. Its Log is required.
	Service verifier.Config
}

// A Replica is ready to serve.
type Replica struct {
	URL      string
	AdminKey string
	Service  *verifier.Service

	listener     net.Listener
	rates        httpapi.Rates
	log          *slog.Logger
	databaseDied <-chan struct{} // nil for a database that is not ours
	closers      []func() error
}

// Open starts everything but the answering of requests. Close undoes it.
func Open(ctx context.Context, config Config) (*Replica, error) {
	r := &Replica{rates: config.Rates, log: config.Service.Log}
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
	if err := r.listen(config.Listen); err != nil {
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
	return nil
}

func (r *Replica) listen(address string) (err error) {
	if r.listener, err = net.Listen("tcp", address); err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	r.URL = "http://" + r.listener.Addr().String()
	r.onClose(func() { _ = r.listener.Close() }) // Serve may have closed it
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
	return httpapi.Serve(ctx, r.listener, httpapi.NewWithRates(r.Service, r.log, r.rates), r.log)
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
