-- Names the account that exists from the start, so that it can take a new API key.
-- The first gateway to start adds the one row. Its id is null once that account has been deleted.

CREATE TABLE default_account (
    is_only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT one_default_account CHECK (is_only_row),
    account_id  uuid REFERENCES accounts ON DELETE SET NULL
);
