-- +goose Up

-- Running totals for an account's rolling limits.
ALTER TABLE accounts ADD COLUMN usage json;

-- Those that an account has paid, or that a person approved for it.
CREATE TABLE payees (
    account  text COLLATE "C" NOT NULL,
    payee_id text COLLATE "C" NOT NULL,
    paid     boolean NOT NULL,
    PRIMARY KEY (account, payee_id)
);
INSERT INTO payees SELECT DISTINCT account, payee_id, true FROM attempts WHERE state = 'succeeded';
