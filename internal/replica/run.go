package replica

import (
	"context"
	"errors"
)

// Run opens a replica, serves it for as long as use runs, and closes it.
// The context that use gets ends if the replica stops serving.
func Run(ctx context.Context, config Config, use func(ctx context.Context, url, adminKey string) error) error {
	r, err := Open(ctx, config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- r.Serve(ctx)
	}()
	err = use(ctx, r.URL, r.AdminKey)
	stop()
	return errors.Join(err, <-served, r.Close())
}
