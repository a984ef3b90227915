-- Accounts, their clocks, and the lock that lets a reset fence off work in flight.

CREATE TABLE accounts (
    id              uuid PRIMARY KEY,
    api_key_hash    bytea NOT NULL CONSTRAINT one_account_per_api_key UNIQUE,
    webhook_secret  text NOT NULL,
    name            text NOT NULL,
    webhook_url     text,
    fee_bps         integer NOT NULL CONSTRAINT fee_is_a_share CHECK (fee_bps BETWEEN 0 AND 10000),
    -- The settings it was opened with, which a reset brings back.
    opening         json NOT NULL,
    -- A reset raises it, and work that began under an older one commits nothing.
    epoch           integer NOT NULL DEFAULT 0,
    frozen_at       timestamptz,
    clock_offset    interval NOT NULL DEFAULT '0',
    journal_trimmed boolean NOT NULL DEFAULT false,
    created_at      timestamptz NOT NULL DEFAULT now()
);

-- Every gateway reads the time here, so their own clocks need not agree.
CREATE FUNCTION account_now(account accounts) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT coalesce(account.frozen_at, statement_timestamp()) + account.clock_offset
$$;

-- Every write to an account's data starts here, and gets no row if the account was reset or deleted.
-- It stands in for foreign keys, whose row locks would make the account a hot row. The SELECT is a
-- statement of its own, so it sees a reset that committed while we waited for the lock.
CREATE FUNCTION hold_account(wanted_id uuid, wanted_epoch integer) RETURNS SETOF accounts
LANGUAGE plpgsql ROWS 1 AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(uuid_hash_extended(wanted_id, 0));
    RETURN QUERY SELECT * FROM accounts WHERE id = wanted_id AND epoch = wanted_epoch;
END
$$;

-- Waits for the writes in progress and keeps new ones out: for resets and clock changes.
CREATE FUNCTION stop_account(wanted_id uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(uuid_hash_extended(wanted_id, 0));
    RETURN EXISTS (SELECT FROM accounts WHERE id = wanted_id);
END
$$;
