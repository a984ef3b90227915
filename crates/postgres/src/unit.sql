-- The finish. A failed fence in one part of a statement does not stop the others, so every write
-- below selects from `gate`, which is empty unless the account and the claim both still hold.
WITH held_account AS (
    SELECT account FROM hold_account($1, $2) account
),
fenced AS (
    UPDATE idempotency_keys SET state = $6, snapshot = $7, expires_at = $8, held = NULL
    FROM held_account
    WHERE account_id = (account).id AND space = $3 AND key = $4 AND fence = $5 AND state = 'in_flight'
    RETURNING 1
),
gate AS (
    SELECT account FROM held_account WHERE $5 IS NULL OR EXISTS (SELECT FROM fenced)
),
saved AS (
    INSERT INTO resources (account_id, id, profile, kind, status, root_id, charge_id, reference, boleto_line,
                           amount_cents, committed_cents, returned_cents, document)
    SELECT $1, id, profile, kind, status, root_id, charge_id, reference, boleto_line,
           amount_cents, committed_cents, returned_cents, document
    FROM gate, json_populate_recordset(NULL::resources, $9)
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, boleto_line = excluded.boleto_line, committed_cents = excluded.committed_cents,
        returned_cents = excluded.returned_cents, document = excluded.document
),
posted AS (
    INSERT INTO ledger_entries (account_id, posting_id, ledger_account, operation_id, amount_cents, posted_at)
    SELECT $1, posting_id, ledger_account, operation_id, amount_cents, posted_at
    FROM gate, json_populate_recordset(NULL::ledger_entries, $10)
),
credited AS (
    INSERT INTO waiting_credits SELECT $1, $11::bigint FROM gate WHERE $11::bigint > 0
),
published AS (
    INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, fault, body, created_at)
    SELECT $1, id, operation_id, profile, event_type, shown, url, fault, body, created_at
    FROM gate, json_populate_recordset(NULL::events, $12)
),
scheduled AS (
    INSERT INTO jobs (account_id, id, task, receiver, due_at, held_by, wake_at)
    SELECT $1, id, task, receiver, due_at, held_by, wake_time(account, due_at)
    FROM gate, json_populate_recordset(NULL::jobs, $13)
    ON CONFLICT (id) DO UPDATE
    SET task = excluded.task, due_at = excluded.due_at, wake_at = excluded.wake_at, fence = NULL
),
ended AS (
    DELETE FROM jobs USING gate WHERE id = ANY ($14)
),
journalled AS (
    INSERT INTO journal (account_id, id, key, status, operation_id, entry, bodies)
    SELECT $1, id, key, status, operation_id, entry, bodies
    FROM gate, json_populate_recordset(NULL::journal, $15)
    ON CONFLICT (account_id, id) DO UPDATE
    SET status = excluded.status, operation_id = excluded.operation_id, entry = excluded.entry, bodies = excluded.bodies
)
SELECT EXISTS (SELECT FROM gate) AS "passed!" FROM held_account
