package mandate

import (
	"cmp"
	"fmt"
	"slices"
)

// evidence is everything that an assessment is derived from.
type evidence struct {
	presented Presentation
	trust     *Trust
	policy    Policy
	chain     *chain
	issuer    Reliance
}

// review is one pass over the checklist. It fills in an Assessment.
type review struct {
	Assessment
	contentFault error
	stage        Stage
	explaining   bool // whether to word every check, or only the first that fails
	checks       []Check
}

// run is the checklist that follows the verification of the chain.
func (r *review) run() {
	r.describe()

	r.stage = StageValidity
	r.checkTimes(r.chain)
	r.checkFreshness()
	r.checkAddressee()

	r.stage = StageContent
	if !r.checkContent() {
		return
	}
	for _, l := range r.chain.opens() {
		r.checkOpenMandate(l)
	}

	r.stage = StageCheckout
	r.checkCheckout()
}

// describe fills in what a ledger records of an attempt, whatever the verdict.
func (r *review) describe() {
	c := r.chain
	r.ID, r.References, r.Token, r.ExpiresAt = c.closed().id, c.references(), c.token, c.expiry()
	r.Relied = []Reliance{r.issuer}
	r.MandateIDs = make([]string, len(c.opens()))
	for i, l := range c.opens() {
		r.MandateIDs[i] = l.id
	}
	var paymentFault, signerFault error
	r.Payment, paymentFault = readPayment(c.closed().content)
	r.Signer, signerFault = readSigner(c.root(), r.issuer.Party)
	r.contentFault = cmp.Or(paymentFault, signerFault)
	r.record("chain", nil, "", func() string {
		return fmt.Sprintf("the issuer %s signed the root, and each signature, binding and disclosure from there verifies", quote(r.issuer.Party))
	})
}

// record takes the verdict of one check, about one link or none. It calls explain only if someone will read it.
func (r *review) record(name string, of *link, reason Reason, explain func() string) {
	decisive := reason != "" && r.Refusal == nil
	if !decisive && !r.explaining {
		return
	}
	check := Check{Name: name, Subject: r.chain.nameOf(of), Reason: reason, Detail: clip(explain(), maxDetailBytes)}
	if decisive {
		r.Refusal, r.Stage = Refuse(reason, "%s: %s", check.Title(), check.Detail), r.stage
	}
	r.checks = append(r.checks, check)
}

func (r *review) apply(name string, of *link, limit rule) {
	r.record(name, of, limit.judge(r), func() string { return limit.explain(r) })
}

func (r *review) rely(on Reliance) {
	if !slices.Contains(r.Relied, on) {
		r.Relied = append(r.Relied, on)
	}
}

func (c *chain) nameOf(l *link) string {
	switch position := slices.Index(c.mandates(), l); {
	case l == nil:
		return ""
	case l == c.closed():
		return "the closed mandate"
	case position < 0:
		return "the credential"
	case position == 0:
		return "the user's open mandate"
	default:
		return fmt.Sprintf("open mandate %d", position+1)
	}
}
