-- Work for later, and the webhook outbox. Both are written in the transaction that causes them.

CREATE TABLE jobs (
    -- The id of the operation or event that it is for, so each has one job at most.
    id         uuid PRIMARY KEY,
    account_id uuid NOT NULL,
    task       json NOT NULL,
    -- Where a webhook goes, so that workers can pass over a receiver that is behind.
    receiver   text COLLATE "C",
    -- On the account's clock. Null while a fault holds it.
    due_at     timestamptz,
    held_by    uuid,
    -- On the real clock: when it falls due, or when a worker's lease on it ends. Null is never.
    wake_at    timestamptz,
    -- Set while a worker has it.
    fence      uuid
);

CREATE INDEX jobs_by_wake_time ON jobs ((receiver IS NULL), wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX jobs_by_due_time ON jobs (account_id, due_at);

-- The real time at which the account's clock will read `due_at`, if nobody moves it.
CREATE FUNCTION wake_time(account accounts, due_at timestamptz) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN due_at <= account_now(account) THEN statement_timestamp()
                WHEN account.frozen_at IS NULL THEN due_at - account.clock_offset
           END
$$;

CREATE TABLE events (
    account_id   uuid NOT NULL,
    id           uuid NOT NULL,
    operation_id uuid NOT NULL,
    profile      text NOT NULL,
    event_type   text NOT NULL,
    -- What the body shows of each operation in it.
    shown        json NOT NULL,
    url          text,
    fault        text,
    -- Sent byte for byte on every attempt.
    body         json NOT NULL,
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
) WITH (toast_tuple_target = 8160);

CREATE INDEX events_by_operation ON events (operation_id);

CREATE TABLE delivery_attempts (
    account_id  uuid NOT NULL,
    event_id    uuid NOT NULL,
    id          uuid NOT NULL,
    at          timestamptz NOT NULL,
    real_at     timestamptz NOT NULL,
    duration_ms integer NOT NULL,
    status      integer,
    error       text,
    PRIMARY KEY (account_id, event_id, id)
);
