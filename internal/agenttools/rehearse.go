package agenttools

import (
	"context"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// rehearse returns the problem that paying the quote would meet now. The user has not agreed yet,
// so its mandates are addressed to a dry run, and cannot pay whoever gets hold of them.
func (t *tools) rehearse(ctx context.Context, q api.Quote) error {
	signer := t.Signer
	signer.Audience, signer.MerchantAudience = api.DryRunAudience(signer.Audience), api.DryRunAudience(signer.MerchantAudience)
	signed, err := signer.claim(q, t.Now())
	if err != nil {
		return err
	}
	trial := signed.Presentation(q)
	trial.Account, trial.DryRun = t.Account, true
	_, err = t.Service.Present(ctx, trial)
	return err
}
