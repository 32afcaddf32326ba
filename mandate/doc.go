// Package mandate verifies and mints the Payment and Checkout Mandates of AP2, the Agent Payments Protocol.
//
// A user signs either a closed mandate, which names one payment, or an open one, which sets
// constraints and names the agent's key. The agent may delegate an open mandate further, and
// ends the chain with a closed one. The root of the chain is signed by a trusted issuer: it
// carries the user's mandate, or is a credential whose holder signs that mandate.
//
// [Verify] takes the evidence (a [Presentation]), whom to trust (a [Trust]) and what to expect
// (a [Policy]). It reads no clock, database or network, so it cannot know of earlier payments
// and judges each as the first. To enforce budgets and recurrence across payments, use
// [Verifier.Assess] and count against each mandate's [Terms], by the ids in [Assessment.MandateIDs].
//
// The checks run in this order, and the first that fails gives the [Refusal]:
//
//  1. the chain: signatures, bindings, disclosures and the types of the mandates;
//  2. times, audience and nonce;
//  3. the content of the closed mandate, then the presets and constraints of every open one;
//  4. the checkout and its Checkout Mandate, if they came, and payment.reference.
//
// [Assessment.Checks] lists them with their values. [Issue], [Delegate] and [Disclose] make chains.
// [AssessCheckout] judges a Checkout Mandate that comes with no payment.
package mandate
