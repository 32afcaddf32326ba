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

INSERT INTO totals
SELECT coalesce(account, ''), day, state, name, count(*), sum(amount)
FROM (SELECT account,
             CASE WHEN state IN ('succeeded', 'refused') THEN (created_at AT TIME ZONE 'UTC')::date ELSE '1970-01-01' END AS day,
             replace(state, 'submitted', 'pending') AS state,
             CASE state WHEN 'refused' THEN details->'ending'->>'reason' ELSE currency END AS name,
             CASE state WHEN 'refused' THEN 0 ELSE amount END AS amount
      FROM attempts WHERE state NOT IN ('failed', 'expired', 'cancelled')) AS counted
GROUP BY day, state, name, ROLLUP (account);

UPDATE mandates SET details = (details::jsonb || jsonb_build_object('first_seq', first.seq))::json
FROM (SELECT account, mandate_id, min(seq) AS seq FROM attempts, unnest(mandate_ids) AS mandate_id
      WHERE state <> 'refused' GROUP BY account, mandate_id) AS first
WHERE mandates.account = first.account AND mandates.id = first.mandate_id;

-- Only payments by a sub-agent pay for this one.
CREATE INDEX events_by_delegation ON events ((mandate_ids[2]), seq) WHERE mandate_ids[2] IS NOT NULL;
CREATE INDEX exceptions_open_by_account ON exceptions (account, at) WHERE closed_at IS NULL;
