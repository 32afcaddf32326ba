package api

import "golang.org/x/mod/sumdb/tlog"

// A LogCheckpoint is the head of the audit log.
type LogCheckpoint struct {
	// Checkpoint is a signed note, in the format of c2sp.org/tlog-checkpoint.
	Checkpoint string `json:"checkpoint"`
	// Size repeats the number of entries that it covers.
	Size int64 `json:"size"`
}

// An InclusionQuery names an event. The account "" has the service's own.
type InclusionQuery struct {
	Account string `query:"account" validate:"id"`
	Seq     int64  `query:"seq" validate:"min=1"`
}

// An Inclusion proves that an event is in the audit log.
type Inclusion struct {
	Checkpoint string   `json:"checkpoint"`
	Entry      LogEntry `json:"entry"`
}

// A LogEntry is an event's leaf, the texts whose hashes the leaf holds, and its RFC 6962 audit path.
type LogEntry struct {
	Index          int64       `json:"index"`
	Leaf           string      `json:"leaf"`
	PaymentMandate string      `json:"payment_mandate,omitempty"`
	Checkout       string      `json:"checkout,omitempty"`
	Proof          []tlog.Hash `json:"proof"`
}

// A ConsistencyQuery names the sizes of two checkpoints.
type ConsistencyQuery struct {
	From int64 `query:"from" validate:"min=1"`
	To   int64 `query:"to" validate:"min=1"`
}

// A Consistency is the RFC 6962 proof that the later of two checkpoints extends the earlier.
type Consistency struct {
	Proof []tlog.Hash `json:"proof"`
}
