// Package sdjwt parses, verifies, issues and presents Selective Disclosure JWTs
// (RFC 9901) and delegate chains of them.
//
// A chain is SD-JWTs joined by one extra "~", with an optional Key Binding JWT:
//
//	root~disclosure~disclosure~ ~ hop~disclosure~ [KB-JWT]
//
// Each hop is signed by the key in the previous link's cnf, is bound to that
// link by a hash, and discloses one element of its delegate_payload. A plain
// SD-JWT is a chain of one link.
//
// [Verify] checks a whole chain. [Split], [Parse], [VerifyRoot],
// [Link.VerifyHop] and [Link.VerifyEnd] are its steps, for callers that inspect
// tokens or keep verified links. [Issue], [IssueRoot], [Delegate], [Present] and
// [BindKey] make tokens.
//
// The package checks signatures, bindings and disclosures. The caller decides
// whom to trust as a root, and judges times, audiences and nonces.
//
// A token that is not accepted gets an [*Error]. Parsed values are immutable and
// safe for concurrent use, so the slices that they return must not be changed.
package sdjwt
