package api

import "time"

// WebhookSettings says where events go, and which.
type WebhookSettings struct {
	URL string `json:"url" validate:"required,note"`
	// Types are event types such as "attempt.review", or families such as "attempt.*". None means all.
	Types        []string `json:"types,omitempty" validate:"max=32"`
	RotateSecret bool     `json:"rotate_secret,omitzero"`
}

// A Webhook is an endpoint. Its secret is only in the reply that made it.
type Webhook struct {
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	Types     []string  `json:"types"`
	Secret    string    `json:"secret,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// Webhooks is one page of endpoints.
type Webhooks struct {
	Webhooks []Webhook `json:"webhooks"`
	Next     *string   `json:"next"`
}

// A WebhookFailure is a message that an endpoint has not accepted.
type WebhookFailure struct {
	MessageID string     `json:"message_id"` // its webhook-id
	Type      string     `json:"type"`
	At        time.Time  `json:"at"` // of the event
	Account   string     `json:"account,omitempty"`
	Seq       int64      `json:"seq"`
	State     string     `json:"state"` // "failing", or "failed" when no try is left
	Tries     int        `json:"tries"`
	TriedAt   time.Time  `json:"tried_at"`
	Error     string     `json:"error"`
	NextTryAt *time.Time `json:"next_try_at"`
}

// A WebhookFailureQuery selects failures of one state, or of both.
type WebhookFailureQuery struct {
	State string `query:"state" validate:"omitempty,oneof=failing failed"`
	Page
}

// WebhookFailures is one page of failures, oldest first.
type WebhookFailures struct {
	Failures []WebhookFailure `json:"failures"`
	Next     *string          `json:"next"`
}

// A WebhookRetry names the failure to send again, or none for all of an endpoint's.
type WebhookRetry struct {
	MessageID string `json:"message_id,omitempty" validate:"id"`
}

// WebhookRetried counts the messages that a retry made due.
type WebhookRetried struct {
	Retried int64 `json:"retried"`
}
