package bench

import (
	"fmt"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// check has the service recompute every counter: a fast ledger that is wrong is no result.
func (s *service) check() error {
	return s.admin.Check(s.ctx, func(update api.CheckUpdate) error {
		if update.Difference != nil {
			return fmt.Errorf("the ledger does not add up: %+v", *update.Difference)
		}
		return nil
	})
}
