package api

// A CheckUpdate is one line of a check's reply: a difference, or only progress.
// A reply whose last line is not Done proves nothing.
type CheckUpdate struct {
	Difference *Difference `json:"difference,omitempty"`
	// Accounts, Events and Differences count what has been checked and found so far.
	Accounts    int64    `json:"accounts"`
	Events      int64    `json:"events"`
	TotalEvents int64    `json:"total_events"`
	Differences int64    `json:"differences"`
	Done        bool     `json:"done,omitzero"`
	Problem     *Problem `json:"problem,omitempty"` // what stopped the check
}

// A Difference is a stored value that is not what the records behind it imply.
type Difference struct {
	Account  string `json:"account"`
	Subject  string `json:"subject"`
	Field    string `json:"field"`
	Stored   string `json:"stored"`
	Expected string `json:"expected"`
}
