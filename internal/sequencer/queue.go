package sequencer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// A batch is a row of the queue.
type batch struct {
	ID       int64
	Accounts []string
	LastSeqs []int64
}

// progress has the number of each account's last event, whether queued or logged.
type progress map[string]int64

func (p progress) covers(b batch) bool {
	for i, account := range b.Accounts {
		if p[account] < b.LastSeqs[i] {
			return false
		}
	}
	return true
}

func merge(batches []batch) progress {
	queued := progress{}
	for _, b := range batches {
		for i, account := range b.Accounts {
			queued[account] = max(queued[account], b.LastSeqs[i])
		}
	}
	return queued
}

const selectLogged = `
SELECT coalesce((SELECT last_seq FROM log_runs WHERE account = queued.account ORDER BY last_seq DESC LIMIT 1), 0)
FROM unnest($1::text[]) WITH ORDINALITY AS queued(account, place) ORDER BY place`

// positions has each account go on from its last logged event, so that its order does
// not rest on the queue's, and a batch that is read twice is logged once.
func (l *Log) positions(ctx context.Context, queued progress) (logged progress, unlogged []run, err error) {
	accounts := slices.Sorted(maps.Keys(queued))
	lastSeqs, err := all(ctx, l, pgx.RowTo[int64], selectLogged, accounts)
	logged = progress{}
	for i, last := range lastSeqs {
		account := accounts[i]
		if logged[account] = last; last < queued[account] {
			unlogged = append(unlogged, run{Account: account, FirstSeq: last + 1, LastSeq: queued[account]})
		}
	}
	return logged, unlogged, err
}

// Lag returns how long the oldest event that is not in the log has waited, or 0 if there is none.
func (l *Log) Lag(ctx context.Context, now time.Time) (time.Duration, error) {
	oldest, err := all(ctx, l, pgx.RowTo[time.Time], `SELECT at FROM log_queue ORDER BY id LIMIT 1`)
	if len(oldest) == 0 {
		return 0, err
	}
	return max(0, now.Sub(oldest[0])), nil
}
