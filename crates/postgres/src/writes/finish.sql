-- The finish, for any number of units of work. Each parameter is an array with one element for each
-- unit, and a table's rows arrive in it as JSON, to be matched to the columns by name.
--
-- A failed fence in one part of a statement does not stop the others, so every write selects from
-- `gate`, which has only the units whose account and claim both still hold.
--
-- Opening a table costs more than writing a row to it, so a part that starts with `-- when $N` is
-- left out if that parameter has nothing in it.
WITH units AS (
    SELECT * FROM unnest($1::uuid[], $2::integer[], $3::text[], $4::text[], $5::uuid[])
        WITH ORDINALITY unit (account_id, epoch, space, key, fence, number)
),
live AS (
    SELECT units.*
    FROM (SELECT DISTINCT account_id, epoch FROM units) wanted, hold_account(account_id, epoch) account, units
    WHERE (units.account_id, units.epoch) = (account.id, account.epoch)
),
fenced AS (
    UPDATE idempotency_keys claim
    SET state = ($6::text[])[number], snapshot = ($7::json[])[number], expires_at = ($8::timestamptz[])[number],
        request = CASE WHEN $6[number] = 'in_flight' THEN request END
    FROM live
    WHERE (claim.account_id, claim.space, claim.key) = (live.account_id, live.space, live.key)
      AND claim.fence = live.fence AND claim.state = 'in_flight'
    RETURNING live.number
),
gate AS (
    SELECT account_id, number FROM live WHERE fence IS NULL OR number = ANY (ARRAY(TABLE fenced))
),
-- when $9
saved_charges AS (
    INSERT INTO charges SELECT charge.* FROM gate, json_populate_recordset(NULL::charges, ($9::json[])[number]) charge
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, committed_cents = excluded.committed_cents, canceled_at = excluded.canceled_at,
        reference = excluded.reference, description = excluded.description, customer_id = excluded.customer_id,
        metadata = excluded.metadata, details = excluded.details, amount_cents = excluded.amount_cents,
        currency = excluded.currency, payment_method_id = excluded.payment_method_id, capture = excluded.capture,
        installments = excluded.installments, pix_lifetime_seconds = excluded.pix_lifetime_seconds,
        boleto_term_days = excluded.boleto_term_days, return_url = excluded.return_url,
        allows_challenge = excluded.allows_challenge, saves_method = excluded.saves_method, methods = excluded.methods
),
-- when $10
saved_payments AS (
    INSERT INTO payments SELECT payment.* FROM gate, json_populate_recordset(NULL::payments, ($10::json[])[number]) payment
    ON CONFLICT (id, kind) DO UPDATE
    SET status = excluded.status, processor_key = excluded.processor_key, authorized_cents = excluded.authorized_cents,
        amount_cents = excluded.amount_cents, fee_cents = excluded.fee_cents, split_cents = excluded.split_cents,
        card_reference = excluded.card_reference, card_brand = excluded.card_brand, card_last4 = excluded.card_last4,
        card_expiry_month = excluded.card_expiry_month, card_expiry_year = excluded.card_expiry_year,
        pix_br_code = excluded.pix_br_code, pix_expires_at = excluded.pix_expires_at,
        paid_by_transfer_id = excluded.paid_by_transfer_id, boleto_line = excluded.boleto_line,
        boleto_barcode = excluded.boleto_barcode, boleto_due_date = excluded.boleto_due_date,
        due_at = excluded.due_at, decline_reason = excluded.decline_reason, paid_at = excluded.paid_at,
        refunded_cents = excluded.refunded_cents, refunding_cents = excluded.refunding_cents,
        updated_at = excluded.updated_at
),
-- when $11
saved_payouts AS (
    INSERT INTO payouts SELECT payout.* FROM gate, json_populate_recordset(NULL::payouts, ($11::json[])[number]) payout
    ON CONFLICT (id, kind) DO UPDATE
    SET status = excluded.status, send_at = excluded.send_at, is_sending = excluded.is_sending,
        updated_at = excluded.updated_at
),
-- when $27
saved_customers AS (
    INSERT INTO customers SELECT customer.* FROM gate, json_populate_recordset(NULL::customers, ($27::json[])[number]) customer
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, description = excluded.description, metadata = excluded.metadata,
        details = excluded.details, email = excluded.email, default_method_id = excluded.default_method_id
),
-- when $28
saved_payment_methods AS (
    INSERT INTO payment_methods
    SELECT saved.* FROM gate, json_populate_recordset(NULL::payment_methods, ($28::json[])[number]) saved
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, customer_id = excluded.customer_id, metadata = excluded.metadata, details = excluded.details
),
-- when $12
saved_card_tokens AS (
    INSERT INTO card_tokens
    SELECT token.* FROM gate, json_populate_recordset(NULL::card_tokens, ($12::json[])[number]) token
),
-- when $13
saved_three_ds_sessions AS (
    INSERT INTO three_ds_sessions
    SELECT session.* FROM gate, json_populate_recordset(NULL::three_ds_sessions, ($13::json[])[number]) session
    ON CONFLICT (account_id, id) DO UPDATE SET used = excluded.used
),
-- when $14
posted AS (
    INSERT INTO ledger_entries (account_id, posting_id, ledger_account, operation_id, amount_cents, currency, posted_at)
    SELECT gate.account_id, posting_id, ledger_account, operation_id, amount_cents, currency, posted_at
    FROM gate, json_populate_recordset(NULL::ledger_entries, ($14::json[])[number]) line
),
-- when $18
credited AS (
    INSERT INTO waiting_credits (account_id, currency, amount_cents)
    SELECT account_id, ($17::text[])[number], sum(($18::bigint[])[number]) FROM gate WHERE $18[number] > 0
    GROUP BY 1, 2
),
-- when $15
published AS (
    INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at)
    SELECT gate.account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at
    FROM gate, json_populate_recordset(NULL::events, ($15::json[])[number]) event
),
-- when $16
scheduled AS (
    INSERT INTO jobs (account_id, id, queue, task, receiver, due_at, held_by)
    SELECT gate.account_id, id, queue, task, receiver, due_at, held_by
    FROM gate, json_populate_recordset(NULL::jobs, ($16::json[])[number]) job
    ON CONFLICT (id) DO UPDATE
    SET task = excluded.task, due_at = excluded.due_at, wake_at = DEFAULT, fence = NULL, failures = 0, last_error = NULL
),
-- when $26
ended AS (
    DELETE FROM jobs
    WHERE id = ANY (ARRAY(SELECT id FROM unnest($25::bigint[], $26::uuid[]) job (number, id)
                          WHERE number = ANY (ARRAY(SELECT number FROM gate))))
),
-- when it runs at all
-- An entry that has a status is final: the gateway gave up waiting for this commit and said so.
journalled AS (
    INSERT INTO journal (account_id, id, key, status, operation_id, entry, bodies)
    SELECT account_id, ($19::uuid[])[number], ($20::text[])[number], ($21::integer[])[number], ($22::uuid[])[number],
           ($23::json[])[number], ($24::json[])[number]
    FROM gate WHERE $19[number] IS NOT NULL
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
