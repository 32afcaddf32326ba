// Package client calls mandated's HTTP API, with one method for each route and the types of package api.
//
// After a network error, a 429 or a 5xx, a call sends the same bytes again, with
// exponential back-off and no sooner than Retry-After asks, until [Config.Timeout]
// or its context ends. It follows no redirect. An error is one of three things:
//
//   - An [*UnknownOutcomeError]: a write may have taken effect. Make the same call
//     again later. Do not sign another mandate, and do not report the payment as failed.
//   - An [*api.Problem]: the service's definite answer, such as a refusal.
//   - Any other error: a read failed, or a write never reached the service.
//
// Once a send of a write may have arrived unanswered, only a success or a signed
// refusal ends the doubt. A later 503 or 401 says nothing about the earlier send.
// A call knows only of its own sends, so the same holds for a caller who repeats it.
package client
