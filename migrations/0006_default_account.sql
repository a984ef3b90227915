-- Names the account that exists from the start, so that it can take a new API key.
-- The first gateway to start adds the one row. Its id is null once that account has been deleted.

CREATE TABLE default_account (
    is_only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT one_default_account CHECK (is_only_row),
    account_id  uuid REFERENCES accounts ON DELETE SET NULL
);

-- A client may have put its API key inside an idempotency key, which is stored without it. The keys
-- that an account had before let a retry that spans the change be stored in the same form.
ALTER TABLE accounts ADD former_key_hashes bytea[] NOT NULL DEFAULT '{}';

CREATE OR REPLACE VIEW account_states AS
SELECT id, api_key_hash,
       json_build_object(
           'id', id, 'epoch', epoch, 'name', name, 'webhook_secret', webhook_secret, 'webhook_url', webhook_url,
           'fee', fee_bps, 'now', account_now(accounts), 'clock_frozen', frozen_at IS NOT NULL,
           'journal_trimmed', journal_trimmed, 'created_at', created_at, 'former_key_hashes', former_key_hashes,
           'armed', ARRAY(SELECT json_build_object('id', faults.id, 'plan', plan)
                          FROM faults WHERE account_id = accounts.id AND fired < times)
       ) AS state
FROM accounts;
