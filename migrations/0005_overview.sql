-- +goose Up

-- How many attempts are in a state, and for how much. The account '' has the sum of all.
CREATE TABLE totals (
    account text COLLATE "C" NOT NULL,
    -- When they were presented, in UTC. Holds are all on 1970-01-01.
    day     date NOT NULL,
    -- 'pending' includes 'submitted'. Released attempts are not counted.
    state   text COLLATE "C" NOT NULL,
    -- The currency or, of a refusal, the reason.
    name    text COLLATE "C" NOT NULL,
    count   bigint  NOT NULL,
    amount  numeric NOT NULL,
    PRIMARY KEY (account, day, state, name)
) WITH (fillfactor = 70);

-- What is still to be added to totals, as parallel arrays. The writer appends one row
-- with each batch and never reads it, so it conflicts with nobody.
CREATE TABLE total_changes (
    accounts text[]   NOT NULL,
    days     date[]   NOT NULL,
    states   text[]   NOT NULL,
    names    text[]   NOT NULL,
    counts   bigint[] NOT NULL,
    amounts  bigint[] NOT NULL
) WITH (toast_tuple_target = 8160, vacuum_truncate = false);

-- Only payments by a sub-agent pay for this one.
CREATE INDEX events_by_delegation ON events ((mandate_ids[2]), seq) WHERE mandate_ids[2] IS NOT NULL;
CREATE INDEX exceptions_open_by_account ON exceptions (account, at) WHERE closed_at IS NULL;
