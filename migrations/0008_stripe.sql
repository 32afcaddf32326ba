-- +goose Up

-- What the Stripe processor knows of an attempt. The row is written before the token is redeemed.
CREATE TABLE stripe_charges (
    account    text COLLATE "C" NOT NULL,
    attempt_id text COLLATE "C" NOT NULL,
    due_at     timestamptz, -- of its next turn; null once the attempt has ended
    turns      integer NOT NULL DEFAULT 0,
    unanswered integer NOT NULL DEFAULT 0, -- sends that may have charged
    intent_id  text NOT NULL DEFAULT '',
    rejected   boolean NOT NULL DEFAULT false, -- nothing was charged, and nothing more may be sent
    failure    jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (account, attempt_id)
);

CREATE INDEX stripe_charges_due ON stripe_charges (due_at) WHERE due_at IS NOT NULL;

-- The webhook events that have been acted on.
CREATE TABLE stripe_events (
    account text COLLATE "C" NOT NULL,
    id      text COLLATE "C" NOT NULL,
    PRIMARY KEY (account, id)
);
