package budget

import (
	"maps"
	"slices"
)

// storeLogQueue tells the audit log's sequencer how far each account has got. The
// writer never reads the queue, so the sequencer cannot abort it.
func (tx *transaction) storeLogQueue() {
	events := tx.book.events.changed(inserted)
	if len(events) == 0 {
		return
	}
	last := map[string]int64{}
	for _, e := range events {
		last[e.Account] = max(last[e.Account], e.Seq)
	}
	accounts := slices.Collect(maps.Keys(last))
	tx.next.Queue(`INSERT INTO log_queue (at, events, accounts, last_seqs) VALUES ($1, $2, $3, $4)`,
		tx.book.now, len(events), accounts, column(accounts, func(account string) int64 { return last[account] }))
}
