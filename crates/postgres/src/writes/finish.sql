-- The finish, for any number of units of work. A failed fence in one part of a statement does not
-- stop the others, so every write below selects from `gate`, which has only the units whose account
-- and claim both still hold. A table's rows arrive as JSON, and are matched to its columns by name.
WITH units AS (
    SELECT * FROM unnest(
        $1::uuid[], $2::integer[], $3::text[], $4::text[], $5::uuid[], $6::text[], $7::json[], $8::timestamptz[],
        $9::json[], $10::json[], $11::json[], $12::json[], $13::json[], $14::json[], $15::json[], $16::json[],
        $17::text[], $18::bigint[], $19::uuid[], $20::text[], $21::integer[], $22::uuid[], $23::json[], $24::json[]
    ) WITH ORDINALITY unit (
        account_id, epoch, space, key, fence, key_state, snapshot, expires_at,
        charges, payments, payouts, card_tokens, three_ds_sessions, entries, events, jobs,
        credit_currency, credit_cents, request_id, request_key, request_status, operation_id, entry, bodies,
        number
    )
),
live AS (
    SELECT units.*
    FROM (SELECT DISTINCT account_id, epoch FROM units) wanted, hold_account(account_id, epoch) account, units
    WHERE (units.account_id, units.epoch) = (account.id, account.epoch)
),
fenced AS (
    UPDATE idempotency_keys claim
    SET state = key_state, snapshot = live.snapshot, expires_at = live.expires_at,
        request = CASE WHEN key_state = 'in_flight' THEN request END
    FROM live
    WHERE (claim.account_id, claim.space, claim.key) = (live.account_id, live.space, live.key)
      AND claim.fence = live.fence AND claim.state = 'in_flight'
    RETURNING live.number
),
gate AS (
    SELECT * FROM live WHERE fence IS NULL OR number = ANY (ARRAY(TABLE fenced))
),
saved_charges AS (
    INSERT INTO charges SELECT charge.* FROM gate, json_populate_recordset(NULL::charges, charges) charge
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, committed_cents = excluded.committed_cents, canceled_at = excluded.canceled_at
),
saved_payments AS (
    INSERT INTO payments SELECT payment.* FROM gate, json_populate_recordset(NULL::payments, payments) payment
    ON CONFLICT (id, kind) DO UPDATE
    SET status = excluded.status, processor_key = excluded.processor_key,
        card_reference = excluded.card_reference, card_brand = excluded.card_brand, card_last4 = excluded.card_last4,
        card_expiry_month = excluded.card_expiry_month, card_expiry_year = excluded.card_expiry_year,
        pix_br_code = excluded.pix_br_code, pix_expires_at = excluded.pix_expires_at,
        paid_by_transfer_id = excluded.paid_by_transfer_id, boleto_line = excluded.boleto_line,
        boleto_barcode = excluded.boleto_barcode, boleto_due_date = excluded.boleto_due_date,
        due_at = excluded.due_at, decline_reason = excluded.decline_reason, paid_at = excluded.paid_at,
        refunded_cents = excluded.refunded_cents, refunding_cents = excluded.refunding_cents,
        updated_at = excluded.updated_at
),
saved_payouts AS (
    INSERT INTO payouts SELECT payout.* FROM gate, json_populate_recordset(NULL::payouts, payouts) payout
    ON CONFLICT (id, kind) DO UPDATE
    SET status = excluded.status, send_at = excluded.send_at, is_sending = excluded.is_sending,
        updated_at = excluded.updated_at
),
saved_card_tokens AS (
    INSERT INTO card_tokens SELECT token.* FROM gate, json_populate_recordset(NULL::card_tokens, card_tokens) token
),
saved_three_ds_sessions AS (
    INSERT INTO three_ds_sessions
    SELECT session.* FROM gate, json_populate_recordset(NULL::three_ds_sessions, three_ds_sessions) session
    ON CONFLICT (account_id, id) DO UPDATE SET used = excluded.used
),
posted AS (
    INSERT INTO ledger_entries (account_id, posting_id, ledger_account, operation_id, amount_cents, currency, posted_at)
    SELECT gate.account_id, posting_id, ledger_account, line.operation_id, amount_cents, currency, posted_at
    FROM gate, json_populate_recordset(NULL::ledger_entries, entries) line
),
credited AS (
    INSERT INTO waiting_credits (account_id, currency, amount_cents)
    SELECT account_id, credit_currency, sum(credit_cents) FROM gate WHERE credit_cents > 0
    GROUP BY account_id, credit_currency
),
published AS (
    INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at)
    SELECT gate.account_id, id, event.operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at
    FROM gate, json_populate_recordset(NULL::events, events) event
),
scheduled AS (
    INSERT INTO jobs (account_id, id, queue, task, receiver, due_at, held_by)
    SELECT gate.account_id, id, queue, task, receiver, due_at, held_by
    FROM gate, json_populate_recordset(NULL::jobs, jobs) job
    ON CONFLICT (id) DO UPDATE
    SET task = excluded.task, due_at = excluded.due_at, wake_at = DEFAULT, fence = NULL, failures = 0, last_error = NULL
),
ended AS (
    DELETE FROM jobs
    WHERE id = ANY (ARRAY(SELECT id FROM unnest($25::bigint[], $26::uuid[]) job (number, id)
                          WHERE number = ANY (ARRAY(SELECT number FROM gate))))
),
-- An entry that has a status is final: the gateway gave up waiting for this commit and said so.
journalled AS (
    INSERT INTO journal (account_id, id, key, status, operation_id, entry, bodies)
    SELECT account_id, request_id, request_key, request_status, operation_id, entry, bodies
    FROM gate WHERE request_id IS NOT NULL
    ON CONFLICT (account_id, id) DO UPDATE
    SET status = excluded.status, operation_id = excluded.operation_id, entry = excluded.entry, bodies = excluded.bodies
    WHERE journal.status IS NULL
    RETURNING id, account_id
),
unconfirmed AS (
    INSERT INTO unconfirmed_entries (request_id, account_id) TABLE journalled
)
SELECT CASE WHEN number = ANY (ARRAY(SELECT number FROM live))
            THEN number = ANY (ARRAY(SELECT number FROM gate)) END AS passed
FROM units ORDER BY number
