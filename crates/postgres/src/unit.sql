-- The finish, for any number of units. A failed fence in one part of a statement does not stop the
-- others, so every write below selects from `gate`, which has only the units whose account and
-- claim both still hold.
WITH units AS (
    SELECT * FROM unnest($1::unit_of_work[]) WITH ORDINALITY
),
held AS (
    SELECT units.*, account
    FROM (SELECT DISTINCT account_id, epoch FROM units) wanted, hold_account(account_id, epoch) account, units
    WHERE (units.account_id, units.epoch) = (account.id, account.epoch)
),
-- Joined by ctid, so that no plan can prefer reading the whole table while it is still small.
fenced AS (
    UPDATE idempotency_keys claim
    SET state = held.state, snapshot = held.snapshot, expires_at = held.expires_at, held = NULL
    FROM held, LATERAL (SELECT ctid FROM idempotency_keys
                        WHERE (account_id, space, key) = (held.account_id, held.space, held.key) LIMIT 1) found
    WHERE claim.ctid = found.ctid AND claim.fence = held.fence AND claim.state = 'in_flight'
    RETURNING held.ordinality
),
gate AS (
    SELECT * FROM held WHERE fence IS NULL OR ordinality = ANY (ARRAY(TABLE fenced))
),
saved AS (
    INSERT INTO resources SELECT item.* FROM gate, unnest(resources) item
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, boleto_line = excluded.boleto_line, committed_cents = excluded.committed_cents,
        returned_cents = excluded.returned_cents, document = excluded.document
),
posted AS (
    INSERT INTO ledger_entries SELECT item.* FROM gate, unnest(entries) item
),
credited AS (
    INSERT INTO waiting_credits
    SELECT account_id, sum(credit_cents) FROM gate WHERE credit_cents > 0 GROUP BY account_id
),
published AS (
    INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at)
    SELECT item.account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at
    FROM gate, unnest(events) item
),
scheduled AS (
    INSERT INTO jobs (account_id, id, queue, task, receiver, due_at, held_by)
    SELECT item.account_id, id, queue, task, receiver, due_at, held_by
    FROM gate, unnest(jobs) item
    ON CONFLICT (id) DO UPDATE
    SET task = excluded.task, due_at = excluded.due_at, wake_at = DEFAULT, fence = NULL, failures = 0, last_error = NULL
),
ended AS (
    DELETE FROM jobs WHERE id = ANY (ARRAY(SELECT unnest(ended_jobs) FROM gate))
),
journalled AS (
    INSERT INTO journal SELECT item.* FROM gate, unnest(journal) item
    ON CONFLICT (account_id, id) DO UPDATE
    SET status = excluded.status, operation_id = excluded.operation_id, entry = excluded.entry, bodies = excluded.bodies
)
SELECT CASE WHEN ordinality = ANY (ARRAY(SELECT ordinality FROM held))
            THEN ordinality = ANY (ARRAY(SELECT ordinality FROM gate)) END AS passed
FROM units ORDER BY ordinality
