-- What one request contributes to a statement that serves many. The Rust side of each type lists
-- the same fields in the same order, as it does for the tables whose rows they carry.

CREATE TYPE new_claim AS (
    account_id  uuid,
    epoch       integer,
    space       text,
    key         text,
    fence       uuid,
    resource_id uuid,
    request_id  uuid,
    fingerprint bytea,
    payload     json,
    lease       interval,
    held        json,
    -- The job that finishes a held request if its holder dies.
    resume_task json
);

CREATE TYPE unit_of_work AS (
    account_id   uuid,
    epoch        integer,
    -- The claim and what becomes of it. The fence is null for work that has no key.
    space        text,
    key          text,
    fence        uuid,
    state        text,
    snapshot     json,
    expires_at   timestamptz,
    resources    resources[],
    entries      ledger_entries[],
    credit_cents bigint,
    events       events[],
    jobs         jobs[],
    ended_jobs   uuid[],
    journal      journal[]
);

CREATE TYPE journal_write AS (epoch integer, item journal);
