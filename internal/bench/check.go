package bench

import (
	"fmt"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// check counts the attempts, and has the service recompute every counter: a fast ledger that is wrong is no result.
func (s *service) check() error {
	var stored int
	if err := s.schema.QueryRow(s.ctx, `SELECT count(*) FROM attempts`).Scan(&stored); err != nil {
		return err
	}
	if stored != s.accepted {
		return fmt.Errorf("the service accepted %d presentations, and stored %d", s.accepted, stored)
	}
	return s.admin.Check(s.ctx, func(update api.CheckUpdate) error {
		if update.Difference != nil {
			return fmt.Errorf("the ledger does not add up: %+v", *update.Difference)
		}
		return nil
	})
}
