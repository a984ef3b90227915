-- What the console needs to act once, and to stay true on a busy account.

-- A running gateway holds an advisory lock on its own id, which ends with its connection.
CREATE VIEW running_gateways AS
SELECT objid::bigint AS id FROM pg_locks WHERE locktype = 'advisory' AND classid = 5590362 AND objsubid = 2;

-- Each form that was submitted, so that a second copy of it does nothing.
CREATE TABLE submissions (
    digest     bytea PRIMARY KEY,
    has_ended  boolean NOT NULL DEFAULT false,
    failure    text,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX submissions_by_age ON submissions (created_at);

-- One row for each time that a fault has made something wait for a limited time.
CREATE TABLE holds (
    account_id  uuid NOT NULL,
    fault_id    uuid NOT NULL,
    hit         integer NOT NULL,
    -- Null where it is not a request that waits, but an event that will be forged.
    request_id  uuid,
    gateway_id  integer NOT NULL,
    -- In real time. A release can end it sooner.
    ends_at     timestamptz NOT NULL,
    client_left boolean NOT NULL DEFAULT false,
    timed_out   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (account_id, fault_id, hit)
);

CREATE INDEX holds_by_request ON holds (request_id);

-- The advances of a clock that are taking long. Their times are the account's.
CREATE TABLE advances (
    account_id uuid NOT NULL,
    id         uuid NOT NULL,
    gateway_id integer NOT NULL,
    starts_at  timestamptz NOT NULL,
    ends_at    timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
);

-- The last verdict on the whole of a long journal. `judged_at` is null until the first has been reached.
CREATE TABLE verdicts (
    account_id      uuid PRIMARY KEY,
    epoch           integer NOT NULL,
    judging_until   timestamptz,
    judged_at       timestamptz,
    took_ms         bigint,
    last_request_id uuid,
    summary         json
);

CREATE TABLE findings (
    account_id       uuid NOT NULL,
    -- The gravest has the lowest.
    position         bigint NOT NULL,
    first_request_id uuid,
    finding          json NOT NULL,
    PRIMARY KEY (account_id, position)
);

CREATE TABLE flagged_requests (
    account_id uuid NOT NULL,
    request_id uuid NOT NULL,
    position   bigint NOT NULL,
    PRIMARY KEY (account_id, request_id, position)
);

-- A client may poll without end, so these indexes keep its other requests apart from its reads.
CREATE INDEX journal_of_writes ON journal (account_id, id) WHERE NOT is_read;

DROP INDEX journal_by_operation;
-- A create does not pay for this one: its operation names it, and its key leads to its replays.
CREATE INDEX journal_by_operation ON journal (operation_id, is_read, id)
    WHERE operation_id IS NOT NULL AND status IS DISTINCT FROM 201;

-- The requests that name an order and may have made nothing, so that no operation leads to them.
CREATE INDEX journal_by_name ON journal (account_id, is_read, name, id) WHERE name IS NOT NULL;
