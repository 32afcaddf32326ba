-- +goose Up

-- A session stands in for an API key in a browser. Only the hash of its cookie is kept.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    key_hash   bytea, -- null for the operator's admin key, which is not in api_keys
    expires_at timestamptz NOT NULL
);

CREATE INDEX sessions_by_expiry ON sessions (expires_at);
