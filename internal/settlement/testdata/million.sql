-- Fills a scratch database with a million settled attempts of one processor on 2 March 2026,
-- and writes their settlement file, in random order, to million.csv. For measuring only:
-- the attempts have no events and no mandates.
CREATE FUNCTION pg_temp.hash(kind text, n int) RETURNS text LANGUAGE sql IMMUTABLE AS
$$ SELECT translate(encode(sha256((kind || n)::bytea), 'base64'), '+/=', '-_') $$;

SET maintenance_work_mem = '256MB';
SET work_mem = '256MB';
BEGIN;
-- Building the indexes afterwards is much quicker.
CREATE TEMP TABLE indexes AS
SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'attempts' AND indexname <> 'attempts_pkey';
SELECT 'DROP INDEX ' || indexname FROM indexes \gexec

INSERT INTO attempts (account, id, seq, created_at, client, transaction_id, cart, payee_id, amount, currency,
                      mandate_ids, state, late, processor, payment_id, details)
SELECT 'account-' || n % 10000, pg_temp.hash('id', n), n, timestamptz '2026-03-02 00:00Z' + n * interval '86 ms', 'agent',
       pg_temp.hash('transaction', n), '', 'shop', 100 + n % 9000, 'EUR', ARRAY['mandate-' || n % 10000], 'succeeded', false,
       'acme', 'pi_' || md5(n::text), json_build_object('ending', json_build_object('receipt', repeat('x', 900)))
FROM generate_series(1, 1000000) AS n;

INSERT INTO attempt_routes (name, attempt_id, account)
SELECT pg_temp.hash(kind, seq::int) COLLATE "C", id, account
FROM attempts, unnest(ARRAY['id', 'sd_hash', 'jwt', 'presentation']) AS kind ORDER BY 1;

SELECT indexdef FROM indexes \gexec
COMMIT;
ANALYZE attempts, attempt_routes;

\copy (SELECT pg_temp.hash('sd_hash', seq::int) AS reference, payment_id, round(amount / 100.0, 2) AS amount, currency, 'settled' AS status FROM attempts ORDER BY random()) TO 'million.csv' CSV HEADER
