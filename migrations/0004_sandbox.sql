-- Faults and the journal.

CREATE TABLE faults (
    account_id uuid NOT NULL,
    id         uuid NOT NULL,
    plan       json NOT NULL,
    skip       integer NOT NULL,
    times      integer NOT NULL,
    skipped    integer NOT NULL DEFAULT 0 CONSTRAINT fault_skips_exactly CHECK (skipped <= skip),
    fired      integer NOT NULL DEFAULT 0 CONSTRAINT fault_fires_exactly CHECK (fired <= times),
    -- Hits are numbered from 1, and those up to this one have been let go.
    released   integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account_id, id)
);

CREATE INDEX faults_still_armed ON faults (account_id) WHERE fired < times;

CREATE TABLE journal (
    account_id   uuid NOT NULL,
    id           uuid NOT NULL,
    key          text COLLATE "C",
    status       integer,
    operation_id uuid,
    entry        json NOT NULL,
    -- Apart from the entry, so that a verdict need not read them.
    bodies       json NOT NULL,
    PRIMARY KEY (account_id, id)
) WITH (toast_tuple_target = 8160);

CREATE INDEX journal_of_invalid_requests ON journal (account_id, key) WHERE status = 400;
CREATE INDEX journal_by_key ON journal (account_id, key, id) WHERE key IS NOT NULL;
-- A create does not pay for this one: its operation names it, and its key leads to its replays.
CREATE INDEX journal_by_operation ON journal (operation_id, id)
    WHERE operation_id IS NOT NULL AND status IS DISTINCT FROM 201;

-- All that a request needs to know of its account, in one read.
CREATE VIEW account_states AS
SELECT id, api_key_hash,
       json_build_object(
           'id', id, 'epoch', epoch, 'name', name, 'webhook_secret', webhook_secret, 'webhook_url', webhook_url,
           'fee', fee_bps, 'now', account_now(accounts), 'clock_frozen', frozen_at IS NOT NULL,
           'journal_trimmed', journal_trimmed, 'created_at', created_at,
           'armed', ARRAY(SELECT json_build_object('id', faults.id, 'plan', plan)
                          FROM faults WHERE account_id = accounts.id AND fired < times)
       ) AS state
FROM accounts;
