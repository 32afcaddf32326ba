package verifier

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const checkHeartbeat = time.Second

// Check runs [CheckDatabase] on the service's own. A replica runs one at a time, since each keeps a connection.
func (s *Service) Check(ctx context.Context, report func(api.CheckUpdate) error) error {
	if !s.checking.TryLock() {
		return tryAgain("overloaded", "this replica is running another check")
	}
	defer s.checking.Unlock()
	return CheckDatabase(ctx, s.pool, report)
}

// CheckDatabase runs [budget.Check]. It reports each difference, its progress each
// second, and last an update that is Done. An error from report stops it.
func CheckDatabase(ctx context.Context, pool *pgxpool.Pool, report func(api.CheckUpdate) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	found, advanced, ended := make(chan budget.Difference), make(chan budget.Progress), make(chan error)
	go func() {
		end, err := budget.Check(ctx, pool, func(d budget.Difference) { found <- d }, func(p budget.Progress) { advanced <- p })
		advanced <- end
		ended <- err
	}()
	var progress budget.Progress
	for heartbeat := time.Tick(checkHeartbeat); ; {
		var difference *api.Difference
		select {
		case progress = <-advanced:
			continue
		case d := <-found:
			difference = new(api.Difference(d))
			progress.Differences++
		case <-heartbeat:
		case err := <-ended:
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				return err
			}
			return report(checkUpdate(progress, nil, true))
		}
		if ctx.Err() == nil {
			if err := report(checkUpdate(progress, difference, false)); err != nil {
				stop(err)
			}
		}
	}
}

func checkUpdate(p budget.Progress, d *api.Difference, done bool) api.CheckUpdate {
	return api.CheckUpdate{Difference: d, Accounts: p.Accounts, Events: p.Events, TotalEvents: p.TotalEvents, Differences: p.Differences, Done: done}
}
