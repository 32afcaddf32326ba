package budget

// State is where an attempt stands.
type State string

// The states of an attempt.
const (
	Refused   State = "refused"   // never held money
	Review    State = "review"    // held until a person decides
	Pending   State = "pending"   // held; its token is out
	Submitted State = "submitted" // held; a processor redeemed the token
	Unknown   State = "unknown"   // held; someone may have charged
	Succeeded State = "succeeded" // settled
	Failed    State = "failed"    // released: the charge failed
	Expired   State = "expired"   // released: nobody can have charged in time
	Cancelled State = "cancelled" // released: withdrawn before anyone could charge
)

// States lists every state.
var States = []State{Refused, Review, Pending, Submitted, Unknown, Succeeded, Failed, Expired, Cancelled}

// Holds reports whether money is reserved for an attempt in this state.
func (s State) Holds() bool {
	return s == Review || s == Pending || s == Submitted || s == Unknown
}

// Live reports whether an attempt in this state holds or has settled money.
func (s State) Live() bool { return s.Holds() || s == Succeeded }
