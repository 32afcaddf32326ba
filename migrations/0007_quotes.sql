-- +goose Up

CREATE TABLE quotes (
    account      text COLLATE "C" NOT NULL,
    id           text COLLATE "C" NOT NULL,
    client       text NOT NULL,
    terms        json NOT NULL,
    -- Fixed with the quote, so that a change of settings cannot send one token two ways.
    by_charger   boolean NOT NULL,
    expires_at   timestamptz NOT NULL,

    -- The mandates that pay it, and the attempt that they are or will be. Written once; the claim is emptied after the last turn.
    claim        json,
    attempt_id   text COLLATE "C" NOT NULL DEFAULT '',
    -- The token is stored before it is sent anywhere, and never once the claim is abandoned.
    token        text NOT NULL DEFAULT '',
    abandoned    boolean NOT NULL DEFAULT false,
    -- Why the ledger has not taken the mandate.
    obstacle     text NOT NULL DEFAULT '',

    -- The next turn, which is null while there is nothing to do, and the end of the one under way.
    due_at       timestamptz,
    leased_until timestamptz NOT NULL DEFAULT 'epoch',
    tries        integer NOT NULL DEFAULT 0,
    PRIMARY KEY (account, id),
    CHECK (token = '' OR NOT abandoned)
);
CREATE INDEX quotes_by_id ON quotes (id);
CREATE INDEX quotes_unclaimed ON quotes (expires_at) WHERE claim IS NULL;
CREATE INDEX quotes_unclaimed_by_client ON quotes (account, client, expires_at) WHERE claim IS NULL;
CREATE INDEX quotes_due ON quotes (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX quotes_under_way ON quotes (account, attempt_id) WHERE due_at IS NOT NULL;
