-- +goose Up

-- The log's name, which the first replica to start draws at random.
CREATE TABLE log_origin (
    one    boolean PRIMARY KEY DEFAULT true CONSTRAINT log_origin_has_one_row CHECK (one),
    origin text NOT NULL
);

-- One row for each of the writer's batches, until its events are in the log. It says
-- how far each account has got. The writer only inserts.
CREATE TABLE log_queue (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at        timestamptz NOT NULL,
    events    integer  NOT NULL,
    accounts  text[]   NOT NULL,
    last_seqs bigint[] NOT NULL
) WITH (vacuum_truncate = false); -- truncating takes a lock that payments would wait for

-- One row for each round of sequencing, never changed: the Merkle tree's new hashes, 32 bytes
-- each, from the storage index first_hash on. The key lets only one round follow another.
CREATE TABLE log_rounds (
    first_hash bigint PRIMARY KEY,
    tree_size  bigint NOT NULL,
    hashes     bytea  NOT NULL
);
ALTER TABLE log_rounds ALTER hashes SET STORAGE EXTERNAL; -- so that one hash can be read without the rest

-- Where events are in the log, never changed: an account's events from first_seq to
-- last_seq are the leaves from first_leaf on.
CREATE TABLE log_runs (
    account    text COLLATE "C" NOT NULL,
    first_seq  bigint NOT NULL,
    last_seq   bigint NOT NULL,
    first_leaf bigint NOT NULL,
    PRIMARY KEY (account, last_seq)
);
CREATE INDEX log_runs_by_leaf ON log_runs (first_leaf);
