-- +goose Up

-- Those that an account has paid, or that a person approved for it.
CREATE TABLE payees (
    account  text COLLATE "C" NOT NULL,
    payee_id text COLLATE "C" NOT NULL,
    paid     boolean NOT NULL,
    PRIMARY KEY (account, payee_id)
);
