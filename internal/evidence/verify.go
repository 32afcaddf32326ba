package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// A Result is how one check came out.
type Result string

// The results of a check. What was not provided proves nothing, and fails nothing.
const (
	Passed      Result = "passed"
	Failed      Result = "failed"
	NotProvided Result = "not_provided"
)

// A Finding is one check of a bundle.
type Finding struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// A Report is the verdict on a bundle.
type Report struct {
	Valid    bool      `json:"valid"` // nothing failed
	Findings []Finding `json:"checks"`
	// Attempt comes from the log's entries. It is nil if the log or the seal does not vouch for the bundle.
	Attempt *Summary `json:"attempt,omitempty"`
}

// Verify judges a bundle as of the times that it records, by the service's published keys.
// It returns an error only if text is not a bundle at all.
func Verify(text []byte, keys sdjwt.KeySet) (*Report, error) {
	var head struct {
		Format string `json:"format"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, fmt.Errorf("it is not an evidence bundle: %w", err)
	}
	if head.Format != Format {
		return nil, fmt.Errorf("its format is %.100q, and that of an evidence bundle is %q", head.Format, Format)
	}
	report := &Report{}
	if r := report.authenticate(text, keys); r != nil {
		report.Attempt = &r.Summary
		report.judge(r)
	}
	report.Valid = !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Result == Failed })
	return report, nil
}

// authenticate returns nil unless the whole bundle is genuine.
func (p *Report) authenticate(text []byte, keys sdjwt.KeySet) *record {
	var b Bundle
	var r *record
	err := json.Unmarshal(text, &b, json.RejectUnknownMembers(true))
	if err == nil {
		r, err = b.open(b.Summary.AttemptID, keys)
	}
	if err != nil {
		p.add("log", failed("%v", err))
		return nil
	}
	p.add("log", passed("the log's key signed the checkpoint, which proves each of the %d entries", len(b.Entries)))
	if err = agree(b.Summary, r.Summary); err == nil {
		err = checkSeal(text, b.Seal, keys)
	}
	if err != nil {
		p.add("bundle", failed("%v", err))
		return nil
	}
	p.add("bundle", passed("the summary agrees with the entries, and none has been taken out since the service sealed them"))
	return r
}

func (p *Report) judge(r *record) {
	d := r.dispute()
	p.add("checkout_mandate", d.checkoutMandate())
	p.add("checkout_hash", d.checkoutHash())
	p.add("checkout_receipt", d.checkoutReceipt())
	p.add("payment_mandate", d.paymentMandate())
	p.add("payment_receipt", r.paymentReceipt())
	p.add("decision", r.decided())
	p.add("limits", r.limits())
}

func (p *Report) add(name string, f Finding) {
	f.Name = name
	p.Findings = append(p.Findings, f)
}

// agree compares all but the wording of the checks, which a later version may change. The seal covers that.
func agree(claimed, proven Summary) error {
	a, errA := json.Marshal(unworded(claimed), json.Deterministic(true))
	b, errB := json.Marshal(unworded(proven), json.Deterministic(true))
	if errA != nil || errB != nil || !bytes.Equal(a, b) {
		return errors.New("the summary differs from what the entries say")
	}
	return nil
}

func unworded(s Summary) Summary {
	var failures []mandate.Check
	for _, check := range s.Checks {
		if check.Reason != "" {
			failures = append(failures, mandate.Check{Reason: check.Reason})
		}
	}
	s.Checks = failures
	return s
}

func passed(format string, args ...any) Finding {
	return Finding{Result: Passed, Detail: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) Finding {
	return Finding{Result: Failed, Detail: fmt.Sprintf(format, args...)}
}

func notProvided(format string, args ...any) Finding {
	return Finding{Result: NotProvided, Detail: fmt.Sprintf(format, args...)}
}
