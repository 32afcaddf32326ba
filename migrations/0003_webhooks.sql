-- +goose Up

CREATE TABLE webhooks (
    id         text COLLATE "C" PRIMARY KEY,
    -- Random, so that an endpoint never inherits the messages of a deleted one with its id.
    queue      text COLLATE "C" NOT NULL,
    url        text   NOT NULL,
    types      text[] NOT NULL,
    secret     text   NOT NULL,
    created_at timestamptz NOT NULL
);

-- The queues of deleted endpoints, until their messages have been swept up.
CREATE TABLE abandoned_queues (
    queue text COLLATE "C" PRIMARY KEY
);

-- One row for each event and endpoint, until it is delivered. The writer only inserts.
CREATE TABLE outbox (
    account    text COLLATE "C" NOT NULL,
    seq        bigint NOT NULL,
    queue      text COLLATE "C" NOT NULL,
    id         text COLLATE "C" NOT NULL,
    type       text NOT NULL,
    at         timestamptz NOT NULL,
    payload    text NOT NULL,
    -- The next try or, during one, the end of its lease. Null once it has failed for good.
    due_at     timestamptz,
    tries      integer NOT NULL DEFAULT 0,
    tried_at   timestamptz,
    last_error text NOT NULL DEFAULT '',
    PRIMARY KEY (account, seq, queue)
) WITH (vacuum_truncate = false); -- truncating takes a lock that payments would wait for
CREATE INDEX outbox_due ON outbox (queue, due_at);
CREATE INDEX outbox_failures ON outbox (queue, at, id) WHERE last_error <> '';
