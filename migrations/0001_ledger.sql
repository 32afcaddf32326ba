-- +goose Up

-- The account is the shard key: it leads every unique key of the ledger, except
-- in the two tables that route an id to its account. The account '' stands for
-- the service itself. There are no foreign keys, since history outlives set-up.

-- Set-up: small, and the same for every account.

CREATE TABLE service (
    one             boolean PRIMARY KEY DEFAULT true CONSTRAINT service_has_one_row CHECK (one),
    paused          boolean NOT NULL DEFAULT false,
    has_webhooks    boolean NOT NULL DEFAULT false, -- the writer builds no message without one
    sharded         boolean NOT NULL DEFAULT false, -- over Citus's workers
    -- These count the changes to what replicas cache.
    parties_version bigint  NOT NULL DEFAULT 0,
    keys_version    bigint  NOT NULL DEFAULT 0
);
INSERT INTO service DEFAULT VALUES;

-- Holds nothing. Writers lock it, so that they queue rather than abort each other.
CREATE TABLE writer_turn ();

CREATE TABLE parties (
    id       text COLLATE "C" PRIMARY KEY,
    settings json NOT NULL
);

CREATE TABLE api_keys (
    id         text COLLATE "C" PRIMARY KEY,
    hash       bytea       NOT NULL CONSTRAINT api_keys_hash_is_unique UNIQUE,
    role       text        NOT NULL,
    client     text        NOT NULL,
    account    text        NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz
);

-- No row is ever deleted, so a withdrawn key cannot be published again.
CREATE TABLE signing_keys (
    id           text COLLATE "C" PRIMARY KEY,
    jwk          json        NOT NULL,
    signs        text        NOT NULL,
    replica      text        NOT NULL,
    created_at   timestamptz NOT NULL,
    retired_at   timestamptz,
    withdrawn_at timestamptz
);

-- The ledger.

-- Every change to an account's money also updates its row here.
CREATE TABLE accounts (
    account      text COLLATE "C" PRIMARY KEY,
    -- Null for an account that was deleted, or only ever named in a refusal.
    settings     json,
    settings_seq bigint NOT NULL DEFAULT 0,
    last_seq     bigint NOT NULL,
    unknown      bigint NOT NULL CONSTRAINT accounts_unknown_is_a_count CHECK (unknown >= 0),
    usage        json -- running totals for its rolling limits
) WITH (fillfactor = 50);

CREATE TABLE mandates (
    account      text COLLATE "C" NOT NULL,
    id           text COLLATE "C" NOT NULL,
    root_id      text COLLATE "C" NOT NULL,
    revoked      boolean NOT NULL,
    budget_max   bigint,
    settled      bigint  NOT NULL,
    reserved     bigint  NOT NULL,
    max_uses     bigint,
    uses         bigint  NOT NULL,
    -- Successes reported after a release: money that has gone, whatever the limits say.
    late_settled bigint  NOT NULL,
    late_uses    bigint  NOT NULL,
    details      json    NOT NULL,
    PRIMARY KEY (account, id),
    CONSTRAINT mandates_counters_not_negative CHECK (settled >= 0 AND reserved >= 0 AND uses >= 0),
    CONSTRAINT mandates_within_budget CHECK (settled + reserved - late_settled <= budget_max),
    CONSTRAINT mandates_within_occurrences CHECK (uses - late_uses <= max_uses)
) WITH (fillfactor = 50);

CREATE TABLE attempts (
    account        text COLLATE "C" NOT NULL,
    id             text COLLATE "C" NOT NULL,
    -- The account's event that decided it, which holds the evidence.
    seq            bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    client         text COLLATE "C" NOT NULL,
    transaction_id text COLLATE "C" NOT NULL,
    cart           text COLLATE "C" NOT NULL,
    payee_id       text COLLATE "C" NOT NULL,
    amount         bigint NOT NULL,
    currency       text COLLATE "C" NOT NULL,
    mandate_ids    text[] COLLATE "C" NOT NULL,
    state          text COLLATE "C" NOT NULL,
    late           boolean NOT NULL,
    deadline       timestamptz,
    processor      text COLLATE "C" NOT NULL,
    payment_id     text COLLATE "C" NOT NULL,
    details        json NOT NULL,
    PRIMARY KEY (account, id),
    CONSTRAINT attempts_state_is_known CHECK (state IN
        ('refused', 'review', 'pending', 'submitted', 'unknown', 'succeeded', 'failed', 'expired', 'cancelled')),
    CONSTRAINT attempts_amount_is_positive CHECK (amount > 0 OR state = 'refused'),
    CONSTRAINT attempts_only_a_success_is_late CHECK (state = 'succeeded' OR NOT late)
);

-- One attempt of a purchase holds or has settled money. A late success is a fact
-- that cannot be refused, so it takes a place of its own.
CREATE UNIQUE INDEX attempts_one_live_per_purchase
    ON attempts (account, transaction_id, (CASE WHEN late THEN id ELSE '' END))
    WHERE state IN ('review', 'pending', 'submitted', 'unknown', 'succeeded');
CREATE UNIQUE INDEX attempts_one_live_per_cart
    ON attempts (account, cart, (CASE WHEN late THEN id ELSE '' END))
    WHERE cart <> '' AND state IN ('review', 'pending', 'submitted', 'unknown', 'succeeded');
CREATE INDEX attempts_unknown ON attempts (account, payee_id, amount, currency) WHERE state = 'unknown';
CREATE INDEX attempts_by_deadline ON attempts (deadline) WHERE deadline IS NOT NULL;

-- Lists. Their queries say "seq > 0", which is always true. Without it the planner,
-- while the table is small, may look an attempt up through one of these and keep that plan.
CREATE INDEX attempts_by_account ON attempts (account, created_at) WHERE seq > 0;
CREATE INDEX attempts_by_state ON attempts (state, created_at) WHERE seq > 0;
CREATE INDEX attempts_by_client ON attempts (client, created_at) WHERE seq > 0;
-- With the state, a busy payee's attempts in a rare one are found without reading the others' rows.
CREATE INDEX attempts_by_payee ON attempts (payee_id, created_at, state) WHERE seq > 0;
CREATE INDEX attempts_by_transaction ON attempts (transaction_id) WHERE seq > 0;
CREATE INDEX attempts_by_mandate ON attempts ((mandate_ids[1]), created_at) WHERE mandate_ids[1] IS NOT NULL;
-- The planner ignores a partial index's statistics, and would take a busy mandate for a quiet one.
CREATE STATISTICS attempts_per_mandate ON (mandate_ids[1]) FROM attempts;
CREATE INDEX attempts_by_delegation ON attempts ((mandate_ids[2]), created_at) WHERE mandate_ids[2] IS NOT NULL;
CREATE INDEX attempts_by_processor ON attempts (processor, created_at) WHERE processor <> '';
CREATE INDEX attempts_by_payment ON attempts (payment_id) WHERE payment_id <> '';

-- What merchants' Checkout Receipts say of a purchase.
CREATE TABLE orders (
    account        text COLLATE "C" NOT NULL,
    transaction_id text COLLATE "C" NOT NULL,
    details        json NOT NULL,
    PRIMARY KEY (account, transaction_id)
);

-- Written once and never changed. An account's events are numbered from 1 with no gaps.
CREATE TABLE events (
    account     text COLLATE "C" NOT NULL,
    seq         bigint NOT NULL,
    at          timestamptz NOT NULL,
    type        text NOT NULL,
    actor       text NOT NULL,
    attempt_id  text COLLATE "C" NOT NULL,
    mandate_ids text[] COLLATE "C" NOT NULL,
    data        json NOT NULL,
    -- What was presented, which can be large, and which few readers need: the chain
    -- byte for byte, and the presentation's other members as JSON. Either may be ''.
    payment_mandate text NOT NULL,
    checkout        text NOT NULL,
    PRIMARY KEY (account, seq)
) WITH (toast_tuple_target = 8160); -- base64 hardly compresses, so keep it in the row
-- Compressing a large chain would cost more than the rest of storing it.
ALTER TABLE events ALTER payment_mandate SET STORAGE EXTERNAL, ALTER checkout SET STORAGE EXTERNAL;
CREATE INDEX events_by_attempt ON events (attempt_id) WHERE attempt_id <> '';
CREATE INDEX events_by_mandate ON events ((mandate_ids[1]), seq) WHERE mandate_ids[1] IS NOT NULL;

CREATE TABLE exceptions (
    account    text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    at         timestamptz NOT NULL,
    attempt_id text COLLATE "C" NOT NULL,
    reference  text COLLATE "C" NOT NULL,
    detail     text NOT NULL,
    closed_at  timestamptz,
    note       text NOT NULL,
    PRIMARY KEY (account, id)
);
CREATE INDEX exceptions_by_id ON exceptions (id);
CREATE INDEX exceptions_by_time ON exceptions (at);
CREATE INDEX exceptions_by_kind ON exceptions (kind, at);
CREATE INDEX exceptions_open ON exceptions (at) WHERE closed_at IS NULL;
CREATE INDEX exceptions_by_attempt ON exceptions (attempt_id);
CREATE INDEX exceptions_by_reference ON exceptions (reference);

-- Routes.

-- An attempt's id and each form of reference that we answered, and those of its Checkout Mandate.
CREATE TABLE attempt_routes (
    name       text COLLATE "C" NOT NULL,
    attempt_id text COLLATE "C" NOT NULL,
    account    text COLLATE "C" NOT NULL,
    PRIMARY KEY (name, attempt_id)
);

-- The account that a mandate was first accepted for, or '' if it was revoked before any use.
CREATE TABLE mandate_routes (
    id      text COLLATE "C" PRIMARY KEY,
    account text COLLATE "C" NOT NULL
);
