package settlement

import "crypto/sha256"

// A tally is what all the file's rows say of one attempt, or of one payment id.
type tally struct {
	paidAt uint32 // the line of the first success
	marks  mark
}

type mark uint8

const (
	markFailed mark = 1 << iota
	markPending
	markRefund
	markPaidTwice
	markDoubt // a row has another amount or currency, or may mean another attempt
)

func (t tally) has(m mark) bool { return t.marks&m != 0 }

// definite reports whether some row gives an outcome.
func (t tally) definite() bool { return t.paidAt != 0 || t.has(markFailed) }

// contradicts reports whether some row casts doubt on an outcome. A pending
// row precedes a success, but beside a failure it may be a second try.
func (t tally) contradicts(outcome status) bool {
	if outcome == succeeded {
		return t.has(markFailed | markPaidTwice | markDoubt)
	}
	return t.paidAt != 0 || t.has(markPending|markRefund|markDoubt)
}

// tallies keeps digests in place of ids, so that a million take about 40 MB.
type tallies map[[12]byte]tally

func digest(id string) [12]byte {
	sum := sha256.Sum256([]byte(id))
	return [12]byte(sum[:])
}

func (ts tallies) of(id string) tally { return ts[digest(id)] }

func (ts tallies) add(id string, r row, doubtful bool) {
	if id == "" {
		return
	}
	key := digest(id)
	t := ts[key]
	switch {
	case r.Status == failed:
		t.marks |= markFailed
	case r.Status == pending:
		t.marks |= markPending
	case r.Status == refund:
		t.marks |= markRefund
	case t.paidAt != 0:
		t.marks |= markPaidTwice
	default:
		t.paidAt = uint32(r.Line)
	}
	if doubtful {
		t.marks |= markDoubt
	}
	ts[key] = t
}
