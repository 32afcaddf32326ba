package backup

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
)

const actor = "restore"

// A Hold adds up the attempts that held money in one state and currency.
type Hold struct {
	State    string
	Currency string
	Attempts int64
	Minor    int64
	Oldest   time.Time
}

const selectHolds = `
SELECT state, currency, count(*), least(sum(amount), 9223372036854775807)::bigint, min(created_at) FROM attempts
WHERE state IN ('review', 'pending', 'submitted', 'unknown') GROUP BY 1, 2 ORDER BY 1, 2`

// A quote with no attempt may have been paid since, so it must neither be paid nor say that it was not.
// The others send no token again, and report their attempt. A session may have been signed out.
const forgetWorkUnderWay = `
DELETE FROM quotes q WHERE NOT abandoned AND NOT EXISTS (SELECT FROM attempts a WHERE a.account = q.account AND a.id = q.attempt_id);
UPDATE quotes SET due_at = NULL, leased_until = 'epoch', claim = '{}' WHERE due_at IS NOT NULL;
DELETE FROM sessions`

// secure pauses the ledger, and stops it from acting on what may have changed since the backup.
func (r *restoration) secure(ctx context.Context, pool *pgxpool.Pool) (err error) {
	if r.Holds, err = all(ctx, pool, pgx.RowToStructByPos[Hold], selectHolds); err != nil {
		return err
	}
	ledger := budget.Open(pool, budget.Config{Now: time.Now, Log: r.to.Log}) // these changes sign nothing, and set no time limit
	defer ledger.Close()
	note := "restored from a backup of " + r.TakenAt.Format(time.RFC3339)
	if r.moved {
		return ledger.PauseRestored(ctx, actor, note+", since which the operator says that the service has not run")
	}
	note += "; what happened after that is forgotten"
	if err := ledger.PauseRestored(ctx, actor, note); err != nil {
		return err
	}
	if err := ledger.DoubtRestored(ctx, actor, note); err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, forgetWorkUnderWay); err != nil {
		return err
	}
	return r.removeAdminKeys(ctx, pool, ledger)
}

// removeAdminKeys keeps a key that was deleted after the backup from ending the pause.
func (r *restoration) removeAdminKeys(ctx context.Context, pool *pgxpool.Pool, ledger *budget.Ledger) (err error) {
	r.RemovedKeys, err = all(ctx, pool, pgx.RowTo[string], `SELECT id FROM api_keys WHERE role = 'admin' ORDER BY id`)
	for i := 0; i < len(r.RemovedKeys) && err == nil; i++ {
		err = ledger.ChangeSetup(ctx, budget.SetupChange{
			Type: "key.deleted", Actor: actor, Subject: r.RemovedKeys[i],
			Statements: []budget.Statement{{SQL: `DELETE FROM api_keys WHERE id = $1`, Args: []any{r.RemovedKeys[i]}}},
		})
	}
	return err
}
