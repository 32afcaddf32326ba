openapi: 3.0.3
info:
  title: mandated
  version: "1"
  license: {name: Apache-2.0}
  description: |
    An AP2 credential provider. An agent presents a Payment Mandate and gets a token; a processor
    redeems the token for the credential, charges, and posts a signed receipt.

    - `x-roles` lists the roles that may make a call. A key that is confined to an account gets 403 for
      any other account, and for calls marked `x-unconfined`. Someone else's object is a 404.
    - Money is an integer of minor units. Times are RFC 3339 in UTC. Ids in paths are percent-encoded.
    - An unknown or repeated member or parameter is a 400, and a body over 1 MiB a 413.
    - After a 429, a 503 or no reply, send the same request again.
security:
  - key: []
tags:
  - {name: Payments, description: "Present, redeem, settle."}
  - {name: Ledger, description: What was paid and what is left.}
  - {name: Audit, description: Histories and exceptions.}
  - {name: Set-up, description: "Parties, accounts, API keys and the pause."}
  - {name: Webhooks, description: Events sent to your own endpoints.}
  - {name: Service, description: Open to all.}

paths:
  /healthz:
    get:
      operationId: health
      tags: [Service]
      summary: Check that the database answers
      security: []
      responses:
        "200":
          description: It does.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Problem"}
  /livez:
    get:
      operationId: alive
      tags: [Service]
      summary: Check that the process answers, whatever the state of its database
      security: []
      responses:
        "200":
          description: It does.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Problem"}
  /.well-known/jwks.json:
    get:
      operationId: signingKeys
      tags: [Service]
      summary: Get every key that has signed our receipts or checkpoints, on any replica
      security: []
      responses:
        "200":
          description: The public keys.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeySet"}}}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: openAPI
      tags: [Service]
      summary: Get this file
      security: []
      responses:
        "200":
          description: This file.
          content: {application/yaml: {}}

  /v1/presentations:
    post:
      operationId: present
      tags: [Payments]
      summary: Present a Payment Mandate, and hold its amount
      description: |
        The same closed mandate is always the same attempt, so a resend gets the first answer and holds nothing more.
        A refusal is a 422 with our signed receipt. A 409 or 503 has no receipt, and never means that it is safe to pay again.
      x-roles: [agent]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Presentation"}}}
      responses:
        "201":
          description: Accepted. The amount is held.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
        "200":
          description: A resend, or a dry run that would be accepted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
        "202":
          description: Held for review. Resend after approval to get the token.
          content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/redemptions:
    post:
      operationId: redeem
      tags: [Payments]
      summary: Trade a token for the credential
      description: |
        The same processor gets the same again until the attempt ends, for at most 23 hours. A refusal leaves the token as it was:
        422 `token_unknown`, `wrong_processor`, `scope_mismatch` or `checkout_mismatch`; 409 `token_spent` or `not_due`.
      x-roles: [processor]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Redemption"}}}
      responses:
        "200":
          description: Charge now, under the idempotency key.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/refunds:
    post:
      operationId: recordRefund
      tags: [Payments]
      summary: Record that money went back for a payment
      description: The same `refund_id` again changes nothing. Refunds never pass the amount, and refill no budget.
      x-roles: [processor, admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RefundReport"}}}
      responses:
        "200": {$ref: "#/components/responses/Attempt"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/receipts:
    post:
      operationId: applyReceipt
      tags: [Payments]
      summary: Apply a processor's Payment Receipt or a merchant's Checkout Receipt
      description: The signature is the authentication. A receipt that does not count is a 422.
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
      responses:
        "200":
          description: What the receipt did.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReceiptResult"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/quotes:
    post:
      operationId: createQuote
      tags: [Payments]
      summary: Fetch and keep a merchant's signed price for a cart
      description: |
        A quote holds no money, and lasts ten minutes or until its checkout expires.
        422 `not_quotable`, `cart_unknown`, `checkout_invalid` or `instrument_unknown`; 424 `merchant_unavailable`.
      x-roles: [agent]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/QuoteRequest"}}}
      responses:
        "201": {$ref: "#/components/responses/Quote"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/quotes/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getQuote
      tags: [Payments]
      summary: Get a quote, and how its payment stands
      x-roles: [agent]
      responses:
        "200": {$ref: "#/components/responses/Quote"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/quotes/{id}/pay:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: payQuote
      tags: [Payments]
      summary: Claim a quote with a closed mandate, and pay it
      description: |
        The first mandate that verifies and fits the quote claims it, and any later one is ignored. The reply comes within
        a few seconds, and the payment goes on without the caller. 409 `quote_expired`; 422 `quote_mismatch`.
      x-roles: [agent]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/QuotePayment"}}}
      responses:
        "200": {$ref: "#/components/responses/Quote"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/stripe/events:
    post:
      operationId: takeStripeEvent
      tags: [Payments]
      summary: Take a webhook event from Stripe, for the built-in processor
      description: The signature is the authentication. It is a 404 unless a webhook secret is set.
      security: []
      parameters:
        - {name: Stripe-Signature, in: header, required: true, description: Stripe's signature of the body., schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "204": {description: "The event was acted on, had been before, or is about another payment."}
        default: {$ref: "#/components/responses/Problem"}

  /v1/charges:
    get:
      operationId: listCharges
      tags: [Ledger]
      summary: List one processor's attempts of a period in brief, oldest first
      x-roles: [processor, auditor, admin]
      x-unconfined: true
      parameters:
        - $ref: "#/components/parameters/processor"
        - {name: from, in: query, required: true, description: Created at or after., schema: {$ref: "#/components/schemas/Time"}}
        - {name: to, in: query, required: true, description: Created before., schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Charges"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/charges/lookup:
    get:
      operationId: lookUpCharges
      tags: [Ledger]
      summary: Find many of one processor's attempts at once
      description: An auditor or admin also finds attempts that nobody redeemed, if the processor lists the payee.
      x-roles: [processor, auditor, admin]
      x-unconfined: true
      parameters:
        - $ref: "#/components/parameters/processor"
        - name: names
          in: query
          description: Attempt ids or any form of reference, as a JSON array.
          content: {application/json: {schema: {type: array, maxItems: 1000, items: {type: string}}}}
        - name: payment_ids
          in: query
          description: A JSON array. Each finds at most ten attempts.
          content: {application/json: {schema: {type: array, maxItems: 1000, items: {type: string}}}}
      responses:
        "200":
          description: All that was found.
          content: {application/json: {schema: {$ref: "#/components/schemas/Charges"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts:
    get:
      operationId: listAttempts
      tags: [Ledger]
      summary: List attempts, newest first
      description: Agents and processors get only their own.
      x-roles: [agent, processor, auditor, admin]
      parameters:
        - {name: account, in: query, schema: {type: string}}
        - {name: mandate_id, in: query, schema: {type: string}}
        - {name: transaction_id, in: query, schema: {type: string}}
        - {name: payee_id, in: query, schema: {type: string}}
        - {name: payment_id, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: from, in: query, description: Created at or after., schema: {$ref: "#/components/schemas/Time"}}
        - {name: to, in: query, description: Created before., schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Attempts"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/export:
    get:
      operationId: exportAttempts
      tags: [Audit]
      summary: Export attempts as CSV or JSON Lines, newest first
      description: |
        The reply has no time limit. If it fails part way, its last line starts with `INCOMPLETE` and the connection
        is broken. A replica runs two exports at a time, and answers another with 503.
      x-roles: [auditor, admin]
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [csv, jsonl], default: csv}}
        - {name: account, in: query, schema: {type: string}}
        - {name: mandate_id, in: query, schema: {type: string}}
        - {name: transaction_id, in: query, schema: {type: string}}
        - {name: payee_id, in: query, schema: {type: string}}
        - {name: payment_id, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: from, in: query, description: Created at or after., schema: {$ref: "#/components/schemas/Time"}}
        - {name: to, in: query, description: Created before., schema: {$ref: "#/components/schemas/Time"}}
      responses:
        "200":
          description: A header and a row for each attempt, or one Attempt a line.
          content: {text/csv: {}, application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}:
    parameters: [$ref: "#/components/parameters/attempt"]
    get:
      operationId: getAttempt
      tags: [Ledger]
      summary: Get an attempt
      x-roles: [agent, processor, auditor, admin]
      responses:
        "200": {$ref: "#/components/responses/Attempt"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}/history:
    parameters: [$ref: "#/components/parameters/attempt"]
    get:
      operationId: attemptHistory
      tags: [Audit]
      summary: List an attempt's events
      x-roles: [auditor, admin]
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200": {$ref: "#/components/responses/Events"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}/evidence:
    parameters: [$ref: "#/components/parameters/attempt"]
    get:
      operationId: attemptEvidence
      tags: [Audit]
      summary: Get the bundle that proves an attempt offline
      description: "`mandated evidence verify` checks it. docs/evidence.md has the format."
      x-roles: [auditor, admin]
      responses:
        "200":
          description: The bundle. It holds no token or credential.
          content:
            application/json:
              schema:
                type: object
                required: [format, summary, checkpoint, entries, seal]
                properties:
                  format: {type: string, enum: [mandated-evidence/1]}
                  summary: {type: object, description: "What the entries say, for people."}
                  checkpoint: {type: string}
                  entries: {type: array, items: {type: object, required: [index, leaf, proof]}}
                  withdrawn_keys: {type: array, items: {type: object}, description: Public keys that signed receipts in the entries and have since been withdrawn.}
                  seal: {type: string, description: The service's signature over the other members.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}/cancel:
    parameters: [$ref: "#/components/parameters/attempt"]
    post:
      operationId: cancelAttempt
      tags: [Payments]
      summary: Release an attempt's hold
      description: A 409 if anyone could have charged. Cancelling again changes nothing.
      x-roles: [agent, admin]
      requestBody: {$ref: "#/components/requestBodies/Note"}
      responses:
        "200": {$ref: "#/components/responses/Attempt"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}/review:
    parameters: [{$ref: "#/components/parameters/attempt"}]
    post:
      operationId: review
      tags: [Payments]
      summary: Approve or deny a payment to a new payee
      description: The attempt becomes `pending` or `cancelled`. The same decision again is a 200, and any other a 409.
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Review"}}}
      responses:
        "200": {$ref: "#/components/responses/Attempt"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/attempts/{id}/resolve:
    parameters: [$ref: "#/components/parameters/attempt"]
    post:
      operationId: resolveAttempt
      tags: [Payments]
      summary: End a submitted or unknown attempt that has no receipt
      description: For an admin, or the processor that redeemed it. The same outcome again changes nothing; any other state is a 409.
      x-roles: [processor, admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}
      responses:
        "200": {$ref: "#/components/responses/Attempt"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/mandates:
    get:
      operationId: listMandates
      tags: [Ledger]
      summary: List an account's open mandates
      description: An agent gets only those that it has presented.
      x-roles: [agent, auditor, admin]
      parameters:
        - {name: account, in: query, description: Required unless the key is confined to one., schema: {$ref: "#/components/schemas/ID"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Mandates"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/mandates/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getMandate
      tags: [Ledger]
      summary: Get an open mandate's budget and uses
      x-roles: [agent, auditor, admin]
      responses:
        "200": {$ref: "#/components/responses/Mandate"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/mandates/{id}/history:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: mandateHistory
      tags: [Audit]
      summary: List the events of a mandate and of all that was delegated from it
      x-roles: [auditor, admin]
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200": {$ref: "#/components/responses/Events"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/mandates/{id}/revoke:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: revokeMandate
      tags: [Payments]
      summary: Refuse all new use of a mandate, and cancel what can be cancelled
      description: An agent may revoke one that it closed directly; an admin any, also one that was never presented.
      x-roles: [agent, admin]
      requestBody: {$ref: "#/components/requestBodies/Note"}
      responses:
        "200": {$ref: "#/components/responses/Mandate"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/overview:
    get:
      operationId: getOverview
      tags: [Audit]
      summary: Read 30 days of volume and refusals, and what waits for a person
      description: A key that is confined to an account gets that account's figures.
      x-roles: [auditor, admin]
      responses:
        "200":
          description: The overview.
          content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/exceptions:
    get:
      operationId: listExceptions
      tags: [Audit]
      summary: List what a person should look at, newest first
      x-roles: [auditor, admin]
      parameters:
        - {name: attempt_id, in: query, schema: {type: string}}
        - {name: reference, in: query, schema: {type: string}}
        - {name: kind, in: query, schema: {type: string}}
        - {name: open, in: query, schema: {type: boolean}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Exceptions"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/exceptions/{id}/close:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: closeException
      tags: [Audit]
      summary: Record that an exception has been dealt with
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Closing"}}}
      responses:
        "200":
          description: The closed exception.
          content: {application/json: {schema: {$ref: "#/components/schemas/Exception"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/check:
    get:
      operationId: check
      tags: [Audit]
      summary: Recompute every counter from the attempts and events
      description: |
        The reply has no time limit, and is one JSON object a line, at least one a second. Each has the counts
        `accounts`, `events`, `total_events` and `differences`, and may have a `difference`: its `account`, `subject`,
        `field`, `stored` and `expected`. The last has `done: true`, or a `problem` if the check could not finish.
        A replica runs one check at a time, and answers another with 503.
      x-roles: [auditor, admin]
      x-unconfined: true
      responses:
        "200":
          description: Progress and differences.
          content: {application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log/checkpoint:
    get:
      operationId: logCheckpoint
      tags: [Audit]
      summary: Get a signed checkpoint of the audit log
      description: It covers every event committed before the call.
      x-roles: [auditor, admin]
      x-unconfined: true
      responses:
        "200":
          description: The checkpoint.
          content: {application/json: {schema: {$ref: "#/components/schemas/LogCheckpoint"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log/inclusion:
    get:
      operationId: logInclusion
      tags: [Audit]
      summary: Prove that an event is in the audit log
      description: Leave `account` out for the service's own events.
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters:
        - {name: account, in: query, schema: {type: string}}
        - {name: seq, in: query, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: A checkpoint, and the entry under it.
          content: {application/json: {schema: {$ref: "#/components/schemas/Inclusion"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log/consistency:
    get:
      operationId: logConsistency
      tags: [Audit]
      summary: Prove that one checkpoint extends another
      description: The parameters are the sizes of the two checkpoints.
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters:
        - {name: from, in: query, required: true, schema: {type: integer, minimum: 1}}
        - {name: to, in: query, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: The proof.
          content: {application/json: {schema: {$ref: "#/components/schemas/Consistency"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/log/export:
    get:
      operationId: exportLog
      tags: [Audit]
      summary: Export the audit log
      description: The reply has no time limit. Its first line is a checkpoint, and each other line has `index`, `hash` and `leaf`.
      x-roles: [auditor, admin]
      x-unconfined: true
      responses:
        "200":
          description: One JSON object a line.
          content: {application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/history:
    get:
      operationId: serviceHistory
      tags: [Audit]
      summary: List the events that belong to no account
      description: Changes to parties, keys and the pause, and receipts that match no attempt.
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200": {$ref: "#/components/responses/Events"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/accounts:
    get:
      operationId: listAccounts
      tags: [Set-up]
      summary: List accounts by id
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Accounts"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getAccount
      tags: [Set-up]
      summary: Get an account
      x-roles: [auditor, admin]
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putAccount
      tags: [Set-up]
      summary: Enrol an account, or replace its settings
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteAccount
      tags: [Set-up]
      summary: Forget an account's settings and credentials
      description: Its history and its holds stay.
      x-roles: [admin]
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}/limits:
    parameters: [{$ref: "#/components/parameters/id"}]
    put:
      operationId: setLimits
      tags: [Set-up]
      summary: Replace an account's limits
      description: This never lifts a freeze.
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Limits"}}}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}/freeze:
    parameters: [{$ref: "#/components/parameters/id"}]
    put:
      operationId: freeze
      tags: [Set-up]
      summary: Freeze or unfreeze an account
      description: A frozen account gets 503 `paused` for new presentations and first redemptions.
      x-roles: [admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Freeze"}}}
      responses:
        "200": {$ref: "#/components/responses/Account"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}/history:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: accountHistory
      tags: [Audit]
      summary: List an account's events, also after it has been deleted
      x-roles: [auditor, admin]
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200": {$ref: "#/components/responses/Events"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}/instruments:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: listInstruments
      tags: [Ledger]
      summary: List what an account can pay with
      x-roles: [agent, auditor, admin]
      responses:
        "200":
          description: All its instruments, without their credentials.
          content: {application/json: {schema: {$ref: "#/components/schemas/Instruments"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/accounts/{id}/purchases/{transaction_id}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: transaction_id, in: path, required: true, schema: {$ref: "#/components/schemas/ID"}}
    get:
      operationId: getPurchase
      tags: [Ledger]
      summary: Find out whether a checkout has been paid
      x-roles: [agent, auditor, admin]
      responses:
        "200":
          description: The purchase, with its latest 1,000 attempts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Purchase"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/parties:
    get:
      operationId: listParties
      tags: [Set-up]
      summary: List parties by id
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/Parties"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/parties/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getParty
      tags: [Set-up]
      summary: Get a party
      x-roles: [auditor, admin]
      x-unconfined: true
      responses:
        "200": {$ref: "#/components/responses/Party"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putParty
      tags: [Set-up]
      summary: Trust an issuer, processor or merchant, or replace its settings
      description: Counts at once on this replica, and within 2 seconds on the others.
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Party"}}}
      responses:
        "200": {$ref: "#/components/responses/Party"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteParty
      tags: [Set-up]
      summary: End all trust in a party
      x-roles: [admin]
      x-unconfined: true
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/keys:
    get:
      operationId: listKeys
      tags: [Set-up]
      summary: List API keys by id
      x-roles: [admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200":
          description: One page, with no secrets.
          content: {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createKey
      tags: [Set-up]
      summary: Make an API key
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/KeySettings"}}}
      responses:
        "201":
          description: The key, with the only copy of its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getKey
      tags: [Set-up]
      summary: Describe an API key
      x-roles: [admin]
      x-unconfined: true
      responses:
        "200":
          description: The key, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteKey
      tags: [Set-up]
      summary: End an API key
      description: Counts at once on this replica, and within 2 seconds on the others.
      x-roles: [admin]
      x-unconfined: true
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/signing-keys:
    get:
      operationId: listSigningKeys
      tags: [Set-up]
      summary: List every key that a replica has had, oldest first
      x-roles: [auditor, admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200":
          description: One page of public keys.
          content: {application/json: {schema: {$ref: "#/components/schemas/SigningKeys"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/signing-keys/{id}/rotate:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: rotateSigningKey
      tags: [Set-up]
      summary: Retire a key, which stays published
      description: The replica that has it makes another within 2 seconds. A repeat changes nothing.
      x-roles: [admin]
      x-unconfined: true
      requestBody: {$ref: "#/components/requestBodies/Note"}
      responses:
        "200":
          description: The key that was named.
          content: {application/json: {schema: {$ref: "#/components/schemas/SigningKey"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/signing-keys/{id}/withdraw:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: withdrawSigningKey
      tags: [Set-up]
      summary: Take a key out of the published set for good
      description: The replica that has it makes another within 2 seconds. A repeat changes nothing.
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Withdrawal"}}}
      responses:
        "200":
          description: The withdrawn key.
          content: {application/json: {schema: {$ref: "#/components/schemas/SigningKey"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/webhooks:
    get:
      operationId: listWebhooks
      tags: [Webhooks]
      summary: List webhook endpoints by id
      x-roles: [admin]
      x-unconfined: true
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        "200":
          description: One page, with no secrets.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhooks"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhooks/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getWebhook
      tags: [Webhooks]
      summary: Describe an endpoint
      x-roles: [admin]
      x-unconfined: true
      responses:
        "200":
          description: The endpoint, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putWebhook
      tags: [Webhooks]
      summary: Add an endpoint, or replace its settings
      description: Each later event is posted to it as a `WebhookNotice`, at least once, with a Standard Webhooks signature.
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookSettings"}}}
      responses:
        "200":
          description: The endpoint, with its secret if this call made one.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteWebhook
      tags: [Webhooks]
      summary: Remove an endpoint, and drop what it has not accepted
      x-roles: [admin]
      x-unconfined: true
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhooks/{id}/failures:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: listWebhookFailures
      tags: [Webhooks]
      summary: List the messages that an endpoint has not accepted
      x-roles: [admin]
      x-unconfined: true
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [failing, failed]}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/WebhookFailures"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/webhooks/{id}/retry:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: retryWebhook
      tags: [Webhooks]
      summary: Send failing and failed messages again
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookRetry"}}}
      responses:
        "200":
          description: How many are due at once, each with a full set of tries.
          content: {application/json: {schema: {$ref: "#/components/schemas/WebhookRetried"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/pause:
    get:
      operationId: getPause
      tags: [Set-up]
      summary: Find out whether payments are paused
      x-roles: [auditor, admin]
      responses:
        "200": {$ref: "#/components/responses/Pause"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setPause
      tags: [Set-up]
      summary: Pause or resume payments, at once and on every replica
      description: While paused, new presentations and first redemptions get 503 `paused`. Resends, reads and receipts go on.
      x-roles: [admin]
      x-unconfined: true
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pause"}}}
      responses:
        "200": {$ref: "#/components/responses/Pause"}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    key: {type: http, scheme: bearer, description: "An API key from `POST /v1/keys`, or the admin key."}

  parameters:
    id: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/ID"}}
    attempt: {name: id, in: path, required: true, description: "An attempt's id, or any form of its reference.", schema: {$ref: "#/components/schemas/ID"}}
    processor: {name: processor, in: query, description: "A party's id; required unless the key is that processor's.", schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The `next` of the page before., schema: {type: string}}

  requestBodies:
    Note:
      content:
        application/json:
          schema: {type: object, additionalProperties: false, properties: {note: {$ref: "#/components/schemas/Note"}}}

  responses:
    Problem:
      description: |
        400 not well formed; 401 no key, or a bad one; 403 not for this role or account; 404 no such object of yours;
        409 wrong state; 413 too large; 422 refused; 424 a merchant did not answer; 429 and 503 try again.
      headers:
        Retry-After: {description: "Seconds to wait, with a 429 or 503.", schema: {type: integer}}
        X-Request-Id: {description: Names this request in the service's log., required: true, schema: {type: string}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Deleted: {description: Deleted. The history stays.}
    Account:
      description: The account, without its credentials.
      content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}
    Attempt:
      description: The attempt.
      content: {application/json: {schema: {$ref: "#/components/schemas/Attempt"}}}
    Events:
      description: One page, oldest first.
      content: {application/json: {schema: {$ref: "#/components/schemas/Events"}}}
    Mandate:
      description: The mandate.
      content: {application/json: {schema: {$ref: "#/components/schemas/Mandate"}}}
    Party:
      description: The party.
      content: {application/json: {schema: {$ref: "#/components/schemas/Party"}}}
    Quote:
      description: The quote.
      content: {application/json: {schema: {$ref: "#/components/schemas/Quote"}}}
    Pause:
      description: Whether payments are paused.
      content: {application/json: {schema: {$ref: "#/components/schemas/Pause"}}}

  schemas:
    ID: {type: string, minLength: 1, maxLength: 512, description: "At most 512 bytes of UTF-8, with no U+0000."}
    IDs: {type: array, items: {$ref: "#/components/schemas/ID"}}
    Note: {type: string, maxLength: 4096, description: Kept in the history.}
    Time: {type: string, format: date-time}
    Count: {type: integer, format: int64, minimum: 0}
    Next: {type: string, nullable: true, description: The cursor of the next page; null on the last.}
    Role: {type: string, enum: [agent, processor, auditor, admin]}
    State:
      type: string
      enum: [refused, review, pending, submitted, unknown, succeeded, failed, expired, cancelled]
      description: "`review`, `pending`, `submitted` and `unknown` hold money, `succeeded` has settled it, and the rest hold none."
    NextAction: {type: string, enum: [use_token, wait, new_mandate, ask_user, done, stop], description: What the agent should do next.}
    Advice: {type: string, minLength: 1, description: A sentence that a model can act on. It never quotes the request.}
    Amount:
      type: object
      additionalProperties: false
      required: [amount, currency]
      description: A refused attempt with no valid amount has 0 and "".
      properties:
        amount: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991, description: Minor units., example: 3820}
        currency: {type: string, description: ISO 4217., example: EUR}

    Problem:
      type: object
      additionalProperties: false
      required: [status, title, detail, reason]
      description: RFC 9457. Only a presentation's problem has the optional members.
      properties:
        status: {type: integer}
        title: {type: string}
        detail: {type: string, minLength: 1, description: The cause and the values.}
        reason: {type: string, minLength: 1, description: A stable name for the cause., example: budget_exceeded}
        error: {type: string, enum: [invalid_credential, unresolved_constraint, invalid_mandate], description: AP2's error code.}
        next_action: {$ref: "#/components/schemas/NextAction"}
        advice: {$ref: "#/components/schemas/Advice"}
        retry_at: {type: string, format: date-time, description: From when a new closed mandate may be accepted.}
        receipt: {type: string, description: "Our signed refusal, unless no reference can be computed."}
        attempt: {$ref: "#/components/schemas/Attempt"}

    Presentation:
      type: object
      additionalProperties: false
      required: [payment_mandate]
      properties:
        payment_mandate: {type: string, minLength: 1, description: The SD-JWT chain that ends in a closed Payment Mandate.}
        account: {type: string, maxLength: 512, description: Required unless the key is confined to one.}
        checkout_mandate: {type: string, description: The Checkout Mandate that the merchant was given.}
        checkout_jwt: {type: string, description: The merchant's signed checkout. Its hash must be the `transaction_id`.}
        open_checkout_mandate: {type: string, description: "The open Checkout Mandate with all its disclosures, for `payment.reference`."}
        open_checkout_hash: {type: string, maxLength: 512, description: "Can fail `payment.reference`, but never satisfies it."}
        nonce: {type: string, description: The nonce that the chain must carry.}
        dry_run: {type: boolean, description: "Decide, but store, hold and sign nothing. Also accepts the audience `dry-run:` plus the service's own."}
    Decision:
      type: object
      additionalProperties: false
      required: [deferred]
      properties:
        attempt: {$ref: "#/components/schemas/Attempt"}
        receipt: {type: string, description: Our signed Mandate Receipt.}
        deferred: {type: array, items: {type: string}, description: The constraint types that are left to redemption.}
        token: {type: string, description: For the merchant's processor. Only while the attempt is pending.}
        token_expires_at: {$ref: "#/components/schemas/Time"}
        dry_run: {type: boolean}
        mandates: {type: array, items: {$ref: "#/components/schemas/Mandate"}, description: "In a dry run, the open mandates as they stand."}
    QuoteRequest:
      type: object
      additionalProperties: false
      required: [merchant_id, cart_id, instrument]
      properties:
        account: {type: string, maxLength: 512, description: Required unless the key is confined to one.}
        merchant_id: {$ref: "#/components/schemas/ID"}
        cart_id: {$ref: "#/components/schemas/ID"}
        instrument:
          type: object
          additionalProperties: false
          required: [id, type]
          properties: {id: {type: string}, type: {type: string}, description: {type: string, description: Ignored.}}
    QuotePayment:
      type: object
      additionalProperties: false
      properties:
        payment_mandate: {type: string, description: Required unless the quote has been claimed.}
        checkout_mandate: {type: string, description: Goes on to the merchant.}
        open_checkout_mandate: {type: string, description: As in a presentation.}
    Quote:
      type: object
      additionalProperties: false
      required: [id, account, merchant_id, cart_id, payee, amount, instrument, checkout_jwt, transaction_id, created_at, expires_at, payee_paid_before]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        account: {$ref: "#/components/schemas/ID"}
        merchant_id: {$ref: "#/components/schemas/ID"}
        cart_id: {$ref: "#/components/schemas/ID"}
        payee:
          type: object
          additionalProperties: false
          required: [id, name]
          properties: {id: {type: string}, name: {type: string}, website: {type: string}}
        amount: {$ref: "#/components/schemas/Amount"}
        instrument: {$ref: "#/components/schemas/Instrument"}
        checkout_jwt: {type: string}
        transaction_id: {$ref: "#/components/schemas/ID"}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/Time"}
        payee_paid_before: {type: boolean, description: Whether the account had paid this payee when the quote was made.}
        payment: {$ref: "#/components/schemas/QuoteStatus"}
    QuoteStatus:
      type: object
      additionalProperties: false
      required: [status, advice, next_action]
      description: Absent until the quote is claimed.
      properties:
        status: {type: string, enum: [review, pending, unknown, succeeded, failed, refused, expired, cancelled]}
        attempt_id: {type: string, description: Absent until the ledger has decided.}
        reason: {type: string}
        decline_code: {type: string}
        order_id: {type: string}
        advice: {$ref: "#/components/schemas/Advice"}
        next_action: {$ref: "#/components/schemas/NextAction"}
    Redemption:
      type: object
      additionalProperties: false
      required: [token, transaction_id, payee_id, amount]
      properties:
        token: {$ref: "#/components/schemas/ID"}
        transaction_id: {$ref: "#/components/schemas/ID"}
        payee_id: {$ref: "#/components/schemas/ID"}
        amount: {$ref: "#/components/schemas/Amount"}
        open_checkout_hash: {type: string, maxLength: 512, description: From the merchant. Required where `payment.reference` was deferred.}
    Grant:
      type: object
      additionalProperties: false
      required: [attempt, credential, payment_mandate, idempotency_key]
      properties:
        attempt: {$ref: "#/components/schemas/Attempt"}
        credential: {type: string, nullable: true, description: The instrument's credential for this processor.}
        payment_mandate: {type: string, description: As presented.}
        idempotency_key: {type: string, description: The same for every redemption of this attempt.}
    Receipt:
      type: object
      additionalProperties: false
      description: One of the two receipts.
      properties:
        payment_receipt: {type: string, minLength: 1, description: A JWT that a processor party signed.}
        checkout_receipt: {type: string, minLength: 1, description: A JWT that a merchant party signed.}
        checkout_mandate: {type: string, description: "What the Checkout Receipt refers to, in case no presentation came with it."}
    ReceiptResult:
      type: object
      additionalProperties: false
      required: [outcome, attempt_id, state]
      properties:
        outcome: {type: string, enum: [applied, duplicate, conflict], description: A Payment Receipt's conflict also opens an exception.}
        attempt_id: {$ref: "#/components/schemas/ID"}
        state: {$ref: "#/components/schemas/State"}
    Review:
      type: object
      additionalProperties: false
      required: [approve]
      properties:
        approve: {type: boolean}
        note: {$ref: "#/components/schemas/Note"}
    RefundReport:
      type: object
      additionalProperties: false
      required: [payment_id, refund_id, amount]
      properties:
        payment_id: {$ref: "#/components/schemas/ID"}
        refund_id: {$ref: "#/components/schemas/ID"}
        amount: {$ref: "#/components/schemas/Amount"}
        attempt_id: {type: string, maxLength: 512, description: Needed only if several attempts have the `payment_id`.}
        note: {$ref: "#/components/schemas/Note"}
    Resolution:
      type: object
      additionalProperties: false
      required: [outcome, note]
      properties:
        outcome: {type: string, enum: [succeeded, failed]}
        note: {$ref: "#/components/schemas/Note"}
        payment_id: {type: string, maxLength: 512, description: Required on success.}
        psp_confirmation_id: {type: string, maxLength: 512}
        network_confirmation_id: {type: string, maxLength: 512}
        error: {type: string, maxLength: 512}
        error_description: {type: string, maxLength: 4096}
        decline_code: {type: string, maxLength: 512}

    Attempt:
      type: object
      additionalProperties: false
      description: One closed Payment Mandate and what became of it. A refused one has blanks where the mandate had nothing valid.
      required: [id, account, state, reference, references, transaction_id, amount, payee, instrument, mandate_ids,
                 ap2_version, created_at, client, advice, next_action]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        account: {$ref: "#/components/schemas/ID"}
        state: {$ref: "#/components/schemas/State"}
        reference: {type: string, description: Names the attempt in our receipts. The `sd_hash` form.}
        references:
          type: object
          additionalProperties: false
          required: [sd_hash, jwt, presentation]
          description: A processor's receipt may use any of the three.
          properties:
            sd_hash: {type: string, description: "The final SD-JWT, hashed by its `_sd_alg`."}
            jwt: {type: string, description: SHA-256 of the final JWT alone.}
            presentation: {type: string, description: SHA-256 of the whole token.}
        transaction_id: {type: string, description: The hash of the checkout JWT.}
        amount: {$ref: "#/components/schemas/Amount"}
        payee:
          type: object
          additionalProperties: false
          required: [id, name]
          properties: {id: {type: string}, name: {type: string}, website: {type: string}}
        instrument:
          type: object
          additionalProperties: false
          required: [id, type]
          properties: {id: {type: string}, type: {type: string}, description: {type: string}}
        mandate_ids: {type: array, items: {type: string}, description: "The open mandates, the user's first."}
        ap2_version: {type: string, example: "0.2"}
        created_at: {$ref: "#/components/schemas/Time"}
        client: {type: string, description: Who presented it.}
        advice: {$ref: "#/components/schemas/Advice"}
        next_action: {$ref: "#/components/schemas/NextAction"}
        processor: {type: string}
        payment_id: {type: string}
        psp_confirmation_id: {type: string}
        network_confirmation_id: {type: string}
        error: {type: string}
        error_description: {type: string}
        decline_code: {type: string, description: "The rail's, from the receipt."}
        reason: {type: string, description: Why we refused or released it.}
        receipt: {type: string, description: "The receipt that ended it: ours if it is refused, expired or cancelled."}
        refunds:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [refund_id, amount, at]
            properties:
              refund_id: {$ref: "#/components/schemas/ID"}
              amount: {$ref: "#/components/schemas/Amount"}
              at: {$ref: "#/components/schemas/Time"}
    Mandate:
      type: object
      additionalProperties: false
      required: [id, account, revoked, expires_at, budget, uses, max_uses, next_allowed_at]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        account: {type: string, description: Empty if it was revoked before any use.}
        revoked: {type: boolean}
        expires_at: {type: string, format: date-time, nullable: true}
        budget:
          type: object
          nullable: true
          additionalProperties: false
          required: [currency, max, settled, reserved, remaining]
          description: In minor units.
          properties:
            currency: {type: string}
            max: {$ref: "#/components/schemas/Count"}
            settled: {$ref: "#/components/schemas/Count"}
            reserved: {$ref: "#/components/schemas/Count"}
            remaining: {$ref: "#/components/schemas/Count"}
        uses: {type: integer, format: int64, minimum: 0, description: Holds count.}
        max_uses: {type: integer, format: int64, nullable: true}
        next_allowed_at: {type: string, format: date-time, nullable: true}
    Purchase:
      type: object
      additionalProperties: false
      required: [transaction_id, outcome, order_id, attempts]
      properties:
        transaction_id: {$ref: "#/components/schemas/ID"}
        outcome: {type: string, enum: [pending, paid, complete, refund_due, refunded, not_paid, order_unpaid]}
        order_id: {type: string, nullable: true}
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}, description: Oldest first.}

    Event:
      type: object
      additionalProperties: false
      required: [type, at, actor, attempt_id, seq]
      properties:
        type: {type: string, description: "`attempt.STATE`, or another change such as `account.put`.", example: attempt.pending}
        at: {$ref: "#/components/schemas/Time"}
        actor: {type: string, example: "agent:shopper"}
        attempt_id: {type: string, nullable: true}
        account: {$ref: "#/components/schemas/ID"}
        seq: {type: integer, format: int64, minimum: 1, description: "Numbers an account's events, with no gaps."}
        mandate_ids: {$ref: "#/components/schemas/IDs"}
        amount: {$ref: "#/components/schemas/Amount"}
        reason: {type: string}
        payment_id: {type: string}
        exception_id: {type: string}
        note: {type: string}
        receipt: {type: string}
        subject: {type: string, description: "The party, key or mandate that changed."}
        settings: {type: object, description: "What a party, key or account changed to, with no secrets."}
    Exception:
      type: object
      additionalProperties: false
      required: [id, kind, at, open, detail]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        kind: {type: string, enum: [reference_unknown, reference_ambiguous, wrong_processor, late_success, double_charge, conflicting_receipt,
                                    wrong_merchant, refund_due, order_unpaid, unknown_too_long]}
        at: {$ref: "#/components/schemas/Time"}
        open: {type: boolean}
        account: {$ref: "#/components/schemas/ID"}
        attempt_id: {$ref: "#/components/schemas/ID"}
        reference: {type: string}
        detail: {type: string}
        closed_at: {$ref: "#/components/schemas/Time"}
        note: {$ref: "#/components/schemas/Note"}
    Closing:
      type: object
      additionalProperties: false
      required: [note]
      properties:
        note: {$ref: "#/components/schemas/Note"}

    Account:
      type: object
      additionalProperties: false
      required: [signers, instruments]
      properties:
        id: {type: string, description: A request may leave it out.}
        signers: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Signer"}}
        instruments: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Instrument"}}
        limits: {$ref: "#/components/schemas/Limits"}
    Limits:
      type: object
      additionalProperties: false
      description: Bounds on the account, whatever its mandates allow. A map of currencies refuses any that it does not list.
      properties:
        frozen: {type: boolean}
        per_payment: {type: object, additionalProperties: {$ref: "#/components/schemas/Count"}, example: {EUR: 10000}}
        per_day: {type: object, additionalProperties: {$ref: "#/components/schemas/Count"}, description: "Over the last 24 hours, holds included."}
        attempts:
          type: object
          additionalProperties: false
          required: [count, window_seconds]
          description: Counts the attempts that got a hold.
          properties:
            count: {type: integer, format: int64, minimum: 1}
            window_seconds: {type: integer, minimum: 1, maximum: 31622400}
        review_new_payees: {type: boolean, description: A payee that the account has neither paid nor approved waits for an admin.}
    Freeze:
      type: object
      additionalProperties: false
      required: [frozen]
      properties: {frozen: {type: boolean}}
    Signer:
      type: object
      additionalProperties: false
      required: [issuer]
      description: Who may sign for the account. A user credential needs `subject` or `holder`, unless its `credential_id` is the instrument's id.
      properties:
        issuer: {$ref: "#/components/schemas/ID"}
        subject: {type: string, maxLength: 512, description: Only this root `sub` or `credential_id`.}
        holder: {type: string, maxLength: 512, description: Only this RFC 7638 thumbprint of the root's `cnf` key.}
    Instrument:
      type: object
      additionalProperties: false
      required: [id, type]
      description: A card number in the id, label or credential is refused.
      properties:
        id: {$ref: "#/components/schemas/ID"}
        type: {$ref: "#/components/schemas/ID"}
        label: {type: string, maxLength: 512}
        credential:
          description: |
            A provider's token such as `pm_…`, or a map of processor id (or `*`) to token. Only a redemption returns it.
            Left out, the one stored for this id and type is kept; null removes it.
          writeOnly: true
          nullable: true
          oneOf:
            - {type: string, minLength: 1, maxLength: 4096}
            - {type: object, additionalProperties: {type: string, minLength: 1, maxLength: 4096}}
    Party:
      type: object
      additionalProperties: false
      required: [role]
      description: Needs keys, in at least one of the three forms. A firm with two roles is two parties.
      properties:
        id: {type: string, description: A request may leave it out.}
        role: {type: string, enum: [issuer, processor, merchant]}
        jwks: {$ref: "#/components/schemas/KeySet"}
        jwks_uri: {type: string, description: "https, or http on loopback."}
        x509_roots: {type: array, items: {type: string}, description: PEM certificates.}
        iss: {type: string, maxLength: 512, description: A token's `iss` must be this or empty.}
        payees: {type: array, items: {$ref: "#/components/schemas/ID"}, description: 'Required of processors and merchants. `["*"]` is all.'}
        budget_units: {type: string, enum: [major, minor], description: How an issuer writes a budget's `max`.}
        decoys: {type: boolean, description: An issuer's promise that undisclosed digests never hide a limit.}
        redeems: {type: boolean, description: A processor's promise that it never charges without redeeming.}
        status_url: {type: string, description: "Where a processor answers about an unknown attempt. https, or http on loopback."}
        website: {type: string, maxLength: 512, description: A merchant's.}
        checkout_url: {type: string, description: "Where a merchant signs a cart's checkout, for quotes. https, or http on loopback."}
        complete_url: {type: string, description: "Where a merchant takes a quote's token and places the order. https, or http on loopback."}
    LogCheckpoint:
      type: object
      additionalProperties: false
      required: [checkpoint, size]
      properties:
        checkpoint: {type: string, description: A signed note in the format of c2sp.org/tlog-checkpoint.}
        size: {type: integer}
    MerkleProof:
      type: array
      description: The hashes of an RFC 6962 proof.
      items: {type: string, format: byte}
    Inclusion:
      type: object
      additionalProperties: false
      required: [checkpoint, entry]
      properties:
        checkpoint: {type: string}
        entry:
          type: object
          additionalProperties: false
          required: [index, leaf, proof]
          properties:
            index: {type: integer}
            leaf: {type: string}
            payment_mandate: {type: string}
            checkout: {type: string}
            proof: {$ref: "#/components/schemas/MerkleProof"}
    Consistency:
      type: object
      additionalProperties: false
      required: [proof]
      properties:
        proof: {$ref: "#/components/schemas/MerkleProof"}
    KeySet:
      type: object
      additionalProperties: false
      required: [keys]
      properties:
        keys:
          type: array
          items: {type: object, required: [kty], description: A public JWK. A private one is refused.}
    KeySettings:
      type: object
      additionalProperties: false
      required: [role, client]
      properties:
        role: {$ref: "#/components/schemas/Role"}
        client: {type: string, minLength: 1, maxLength: 512, description: "Who holds it; for a processor, its party id."}
        account: {type: string, maxLength: 512, description: "Confines the key. An agent's must name one, or `*` for a gateway that authenticates users itself."}
        expires_at: {$ref: "#/components/schemas/Time"}
    Key:
      type: object
      additionalProperties: false
      required: [id, role, client, created_at]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        key: {type: string, description: "The secret, only in the reply that made it."}
        role: {$ref: "#/components/schemas/Role"}
        client: {$ref: "#/components/schemas/ID"}
        account: {$ref: "#/components/schemas/ID"}
        expires_at: {$ref: "#/components/schemas/Time"}
        created_at: {$ref: "#/components/schemas/Time"}
    Pause:
      type: object
      additionalProperties: false
      required: [paused]
      properties: {paused: {type: boolean}, note: {$ref: "#/components/schemas/Note"}}
    WebhookSettings:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, description: "https, or http on loopback."}
        types: {type: array, maxItems: 32, items: {type: string}, description: "Event types, or families such as `attempt.*`. None means all."}
        rotate_secret: {type: boolean, description: Replace the signing secret.}
    Webhook:
      type: object
      additionalProperties: false
      required: [id, url, types, created_at]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        url: {type: string}
        types: {type: array, items: {type: string}}
        secret: {type: string, description: "The `whsec_` secret, only in the reply that made it."}
        created_at: {$ref: "#/components/schemas/Time"}
    Webhooks:
      type: object
      additionalProperties: false
      required: [webhooks, next]
      properties:
        webhooks: {type: array, items: {$ref: "#/components/schemas/Webhook"}}
        next: {$ref: "#/components/schemas/Next"}
    WebhookFailure:
      type: object
      additionalProperties: false
      required: [message_id, type, at, seq, state, tries, tried_at, error, next_try_at]
      properties:
        message_id: {type: string, description: Its `webhook-id`.}
        type: {type: string}
        at: {$ref: "#/components/schemas/Time"}
        account: {$ref: "#/components/schemas/ID"}
        seq: {type: integer, format: int64}
        state: {type: string, enum: [failing, failed]}
        tries: {type: integer}
        tried_at: {$ref: "#/components/schemas/Time"}
        error: {type: string}
        next_try_at: {type: string, format: date-time, nullable: true}
    WebhookFailures:
      type: object
      additionalProperties: false
      required: [failures, next]
      properties:
        failures: {type: array, items: {$ref: "#/components/schemas/WebhookFailure"}}
        next: {$ref: "#/components/schemas/Next"}
    WebhookRetry:
      type: object
      additionalProperties: false
      properties:
        message_id: {type: string, description: The only message to send again.}
    WebhookRetried:
      type: object
      additionalProperties: false
      required: [retried]
      properties:
        retried: {type: integer, format: int64}
    WebhookNotice:
      type: object
      additionalProperties: false
      required: [type, timestamp, data]
      properties:
        type: {type: string}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {$ref: "#/components/schemas/WebhookNoticeData"}
    WebhookNoticeData:
      type: object
      additionalProperties: false
      required: [seq]
      properties:
        account: {$ref: "#/components/schemas/ID"}
        seq: {type: integer, format: int64}
        attempt_id: {type: string}
        reference: {type: string}
        transaction_id: {type: string}
        payee_id: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        reason: {type: string}
        payment_id: {type: string}
        refund_id: {type: string}
        order_id: {type: string}
        exception_id: {type: string}
        kind: {type: string}
    Health:
      type: object
      additionalProperties: false
      required: [status]
      properties: {status: {type: string, enum: [ok]}}

    Instruments:
      type: object
      additionalProperties: false
      required: [instruments]
      properties:
        instruments: {type: array, items: {$ref: "#/components/schemas/Instrument"}}
    Accounts:
      type: object
      additionalProperties: false
      required: [accounts, next]
      properties:
        accounts: {type: array, items: {$ref: "#/components/schemas/Account"}}
        next: {$ref: "#/components/schemas/Next"}
    Charges:
      type: object
      additionalProperties: false
      required: [charges, next]
      properties:
        charges:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [attempt_id, state, amount]
            properties:
              found_by: {type: string, description: "In a look-up, the name or payment id that fits."}
              attempt_id: {type: string}
              state: {$ref: "#/components/schemas/State"}
              amount: {$ref: "#/components/schemas/Amount"}
              payment_id: {type: string}
              other_processors:
                type: array
                items: {type: string}
                description: In a look-up, the other processors that could have charged an attempt that nobody redeemed. If there are any, this processor's failure does not prove that the attempt failed.
        next: {$ref: "#/components/schemas/Next"}
    Attempts:
      type: object
      additionalProperties: false
      required: [attempts, next]
      properties:
        attempts: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        next: {$ref: "#/components/schemas/Next"}
    Events:
      type: object
      additionalProperties: false
      required: [events, next]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {$ref: "#/components/schemas/Next"}
    Overview:
      type: object
      additionalProperties: false
      required: [from, paused, volumes, refusals, oldest_holds, unknown, reviews, review_count, exceptions, exception_count, more_exceptions]
      description: An attempt counts on the day, in UTC, on which it was presented.
      properties:
        from: {type: string, format: date-time, description: The start of the first of 30 days. The last is today.}
        paused: {type: boolean}
        volumes: {type: array, items: {$ref: "#/components/schemas/Volume"}}
        refusals:
          type: array
          description: The commonest first.
          items:
            type: object
            additionalProperties: false
            required: [reason, count]
            properties:
              reason: {type: string}
              count: {type: integer, format: int64}
        oldest_holds: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        unknown: {type: integer, format: int64, description: How many attempts are unknown.}
        reviews: {type: array, items: {$ref: "#/components/schemas/Attempt"}, description: The oldest that wait.}
        review_count: {type: integer, format: int64}
        exceptions: {type: array, items: {$ref: "#/components/schemas/Exception"}, description: The newest that are open.}
        exception_count: {type: integer, format: int64, maximum: 1000}
        more_exceptions: {type: boolean, description: More are open than were counted.}
    Volume:
      type: object
      additionalProperties: false
      required: [currency, settled, settled_count, held, held_count, days]
      description: Refunds are not subtracted. A sum stops at the largest amount.
      properties:
        currency: {type: string}
        settled: {$ref: "#/components/schemas/Amount"}
        settled_count: {type: integer, format: int64}
        held: {$ref: "#/components/schemas/Amount"}
        held_count: {type: integer, format: int64}
        days:
          type: array
          description: Every day, oldest first.
          items:
            type: object
            additionalProperties: false
            required: [day, settled, count]
            properties:
              day: {type: string, format: date-time}
              settled: {$ref: "#/components/schemas/Amount"}
              count: {type: integer, format: int64}
    Exceptions:
      type: object
      additionalProperties: false
      required: [exceptions, next]
      properties:
        exceptions: {type: array, items: {$ref: "#/components/schemas/Exception"}}
        next: {$ref: "#/components/schemas/Next"}
    SigningKey:
      type: object
      additionalProperties: false
      required: [id, signs, replica, state, jwk, created_at]
      properties:
        id: {type: string, description: "The key's RFC 7638 thumbprint, after `log:` for a log key."}
        signs: {type: string, enum: [receipts, checkpoints]}
        replica: {type: string, description: The host and data folder that published it.}
        state: {type: string, enum: [active, retired, withdrawn]}
        jwk: {type: object}
        created_at: {type: string, format: date-time}
        retired_at: {type: string, format: date-time}
        withdrawn_at: {type: string, format: date-time}
    SigningKeys:
      type: object
      additionalProperties: false
      required: [keys, next]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/SigningKey"}}
        next: {$ref: "#/components/schemas/Next"}
    Withdrawal:
      type: object
      additionalProperties: false
      required: [note]
      properties:
        note: {$ref: "#/components/schemas/Note"}
    Keys:
      type: object
      additionalProperties: false
      required: [keys, next]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
        next: {$ref: "#/components/schemas/Next"}
    Mandates:
      type: object
      additionalProperties: false
      required: [mandates, next]
      properties:
        mandates: {type: array, items: {$ref: "#/components/schemas/Mandate"}}
        next: {$ref: "#/components/schemas/Next"}
    Parties:
      type: object
      additionalProperties: false
      required: [parties, next]
      properties:
        parties: {type: array, items: {$ref: "#/components/schemas/Party"}}
        next: {$ref: "#/components/schemas/Next"}
