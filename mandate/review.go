package mandate

import (
	"cmp"
	"fmt"
	"slices"
)

// evidence is everything that an assessment is derived from.
type evidence struct {
	presented     Presentation
	trust         *Trust
	policy        Policy
	chain         *chain
	checkout      *chain   // the Checkout Mandate, if it verified; the same as chain if it came alone
	checkoutFault *Refusal // why it did not
}

func (e evidence) assess() *Assessment {
	r := &review{Assessment: Assessment{evidence: e}}
	r.run()
	return &r.Assessment
}

// review is one pass over the checklist. It fills in an Assessment.
type review struct {
	Assessment
	contentFault error
	stage        Stage
	explaining   bool // whether to word every check, or only the first that fails
	checks       []Check

	signedDate        Date     // execution_date as it was written
	basket            basket   // of the Checkout Mandate's checkout
	referable         []string // the hashes that the payment.reference under review may have
	cappedByReference bool     // whether the user's mandate relies on merchantsTotal
	merchantsTotal    bool     // whether the payee's merchant signed a total for this payment
}

// run is the checklist that follows the verification of the chain.
func (r *review) run() {
	r.describe()
	if r.chain == r.checkout {
		r.runAlone()
		return
	}
	r.describePayment()

	r.stage = StageValidity
	r.checkTimes(r.chain)
	r.checkFreshness()
	r.checkAddressee()

	r.stage = StageContent
	if !r.checkContent() {
		return
	}
	if r.chain.closedByUser() { // an agent gains nothing by hiding what it signed itself
		r.checkWithheld(r.chain, r.chain.closed())
	}
	for _, l := range r.chain.opens() {
		if r.checkOpenMandate(r.chain, l) {
			r.addTerms(l)
		}
	}

	r.stage = StageCheckout
	r.checkCheckout()
}

// describe fills in what a ledger records of an attempt, whatever the verdict.
func (r *review) describe() {
	c := r.chain
	r.ID, r.References, r.Token, r.ExpiresAt = c.closed().id, c.references(), c.token, c.expiry()
	r.MandateIDs = make([]string, len(c.opens()))
	for i, l := range c.opens() {
		r.MandateIDs[i] = l.id
	}
	r.Signer, r.contentFault = readSigner(c.root(), c.issuer.Party)
	r.recordChain("chain", c)
}

func (r *review) describePayment() {
	var fault error
	r.Payment, fault = readPayment(r.chain.closed().content)
	r.contentFault = cmp.Or(fault, r.contentFault)
	r.settleExecutionDate()
}

func (r *review) recordChain(name string, c *chain) {
	r.rely(c.issuer)
	r.record(name, nil, "", func() string {
		return fmt.Sprintf("the issuer %s signed the root, and each signature, binding and disclosure from there verifies", quote(c.issuer.Party))
	})
}

// record takes the verdict of one check, about one link or none. It calls explain only if someone will read it.
func (r *review) record(name string, of *link, reason Reason, explain func() string) {
	decisive := reason != "" && r.Refusal == nil
	if !decisive && !r.explaining {
		return
	}
	check := Check{Name: name, Subject: r.nameOf(of), Reason: reason, Detail: clip(explain(), maxDetailBytes)}
	if decisive {
		r.Refusal, r.Stage = Refuse(reason, "%s: %s", check.Title(), check.Detail), r.stage
	}
	r.checks = append(r.checks, check)
}

// refuse records a check that failed elsewhere. It keeps the rest of what cause says, such as which key was missing.
func (r *review) refuse(name string, cause *Refusal) {
	decisive := r.Refusal == nil
	r.record(name, nil, cause.Reason, func() string { return cause.Detail })
	if decisive {
		refusal := *cause
		refusal.Detail = r.Refusal.Detail
		r.Refusal = &refusal
	}
}

func (r *review) apply(name string, of *link, limit rule) {
	r.record(name, of, limit.judge(r), func() string { return limit.explain(r) })
}

func (r *review) rely(on Reliance) {
	if !slices.Contains(r.Relied, on) {
		r.Relied = append(r.Relied, on)
	}
}

func (r *review) nameOf(l *link) string {
	switch {
	case l == nil:
		return ""
	case r.checkout != nil && slices.Contains(r.checkout.links, l):
		return r.checkout.nameOf(l, "Checkout Mandate")
	default:
		return r.chain.nameOf(l, "mandate")
	}
}

func (c *chain) nameOf(l *link, kind string) string {
	switch position := slices.Index(c.mandates(), l); {
	case l == c.closed():
		return "the closed " + kind
	case position < 0:
		return "the credential"
	case position == 0:
		return "the user's open " + kind
	default:
		return fmt.Sprintf("open %s %d", kind, position+1)
	}
}
