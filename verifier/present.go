package verifier

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// Present decides whether money may move. A refusal is an *[api.Problem] with our signed receipt.
func (s *Service) Present(ctx context.Context, caller Caller, request api.Presentation) (api.Decision, error) {
	decision, err := s.present(ctx, caller, request)
	if s.config.Answered != nil && !request.DryRun {
		s.config.Answered(answerOf(&decision, err))
	}
	return decision, err
}

func (s *Service) present(ctx context.Context, caller Caller, request api.Presentation) (api.Decision, error) {
	account, err := caller.withinOne(request.Account)
	if err != nil {
		return api.Decision{}, err
	}
	decision, err := s.decide(ctx, budget.Presentation{
		Account: account, Client: caller.Client, DryRun: request.DryRun, Evidence: evidenceOf(request), VerifiedAt: s.config.Now().UTC(),
		Audiences: s.audiences(request.DryRun),
	})
	if err != nil {
		return api.Decision{}, advised(err)
	}
	if decision.Attempt.State == budget.Refused {
		return api.Decision{}, advised(refusalOf(&decision.Attempt, request.DryRun))
	}
	return decisionView(&decision, request.DryRun), nil
}

func (s *Service) audiences(dryRun bool) []string {
	if !dryRun {
		return s.config.Audiences
	}
	names := slices.Clone(s.config.Audiences)
	for _, name := range s.config.Audiences {
		names = append(names, api.DryRunAudience(name))
	}
	return names
}

func evidenceOf(r api.Presentation) mandate.Presentation {
	return mandate.Presentation{
		PaymentMandate: strings.TrimSpace(r.PaymentMandate), Nonce: r.Nonce,
		CheckoutMandate: r.CheckoutMandate, CheckoutJWT: r.CheckoutJWT,
		OpenCheckoutMandate: r.OpenCheckoutMandate, OpenCheckoutHash: r.OpenCheckoutHash,
	}
}

// decide does the work that needs no database here, on the request's own goroutine, and the rest in the ledger.
func (s *Service) decide(ctx context.Context, p budget.Presentation) (budget.Decision, error) {
	parties, err := s.parties.get(ctx)
	if err != nil {
		return budget.Decision{}, err
	}
	p.Processors = parties
	p.Assessment, err = s.assess(ctx, &p, parties)
	if refusal, ok := errors.AsType[*mandate.Refusal](err); ok {
		return budget.Decision{}, s.refuseUnverified(ctx, &p, refusal)
	}
	if err == nil && p.Assessment.Refusal == nil && !p.DryRun {
		p.Acceptance, err = s.sign(p.Assessment.ID, p.Assessment.References, nil, p.VerifiedAt)
	}
	if err != nil {
		return budget.Decision{}, err
	}
	return s.ledger.Reserve(ctx, p)
}

func (s *Service) assess(ctx context.Context, p *budget.Presentation, parties *directory) (assessment *mandate.Assessment, err error) {
	// Only where issuers share a key does it matter which of them the account lists.
	var outage error
	signers := sync.OnceValue(func() []budget.Signer {
		account, err := s.ledger.Account(ctx, p.Account)
		if err == nil {
			return account.Settings.Signers
		}
		if !errors.Is(err, budget.ErrNotFound) {
			outage = err
		}
		return nil
	})
	listed := func(issuer string) bool {
		return slices.ContainsFunc(signers(), func(signer budget.Signer) bool { return signer.Issuer == issuer })
	}
	policy := mandate.Policy{Audiences: p.Audiences, Now: p.VerifiedAt, Prefer: listed}
	noKeys := parties.withKeys(ctx, func(trust *mandate.Trust) (*mandate.Refusal, string) {
		if assessment, err = s.chains.Assess(p.Evidence, trust, policy); err == nil {
			return assessment.Refusal, assessment.Payment.Payee.ID
		}
		refusal, _ := errors.AsType[*mandate.Refusal](err)
		return refusal, ""
	})
	return assessment, cmp.Or(outage, noKeys, err)
}

// refuseUnverified answers a chain that did not verify, and so leaves no row.
func (s *Service) refuseUnverified(ctx context.Context, p *budget.Presentation, refusal *mandate.Refusal) error {
	chain := mandate.Identify(p.Evidence.PaymentMandate)
	if err := s.ledger.MayRefuse(ctx, p.Account, chain); err != nil {
		if conflict, ok := errors.AsType[*budget.Conflict](err); ok {
			conflict.Detail += " (" + refusal.Error() + ")"
		}
		return err
	}
	problem := refused(refusal.Reason, refusal.Detail, time.Time{})
	if p.DryRun || chain.References.SDHash == "" {
		return problem
	}
	var err error
	if problem.Receipt, err = s.sign("", chain.References, refusal, p.VerifiedAt); err != nil {
		return err
	}
	return problem
}

func refusalOf(a *budget.Attempt, dryRun bool) *api.Problem {
	problem := refused(a.Ending.Reason, a.Ending.ErrorDescription, a.Ending.RetryAt)
	if !dryRun {
		problem.Receipt, problem.Attempt = a.Ending.Receipt, new(attemptView(a))
	}
	return problem
}

func refused(reason mandate.Reason, detail string, retryAt time.Time) *api.Problem {
	problem := api.NewProblem(http.StatusUnprocessableEntity, string(reason), "%s", detail)
	problem.AP2Error, problem.RetryAt = reason.AP2Error(), retryAt
	return problem
}
