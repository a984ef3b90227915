-- The finish, for any number of units of work. Up to $27, each parameter is an array whose element `n` is
-- for unit `n`. A resource's row arrives as JSON, to be matched to its table's columns by name. The
-- later parameters have one element for each ledger entry or event, with the `n` of its unit.
--
-- A failed fence in one part of a statement does not stop the others, so every write goes through
-- `gate`, which has only the units whose account and claim both still hold.
WITH live AS MATERIALIZED (
    SELECT n FROM unnest(hold_accounts($1, $2)) WITH ORDINALITY unit (now, n) WHERE now IS NOT NULL
),
fenced AS (
    UPDATE idempotency_keys
    SET state = ($6::text[])[n], snapshot = ($7::json[])[n], expires_at = ($8::timestamptz[])[n],
        request = CASE WHEN $6[n] = 'in_flight' THEN request END
    FROM live
    WHERE (account_id, space, key) = ($1[n], ($3::text[])[n], ($4::text[])[n])
      AND fence = ($5::uuid[])[n] AND state = 'in_flight'
    RETURNING n
),
gate AS MATERIALIZED (
    SELECT n FROM live WHERE $5[n] IS NULL OR n = ANY (ARRAY(TABLE fenced))
),
-- when charges
saved_charges AS (
    INSERT INTO charges SELECT charge.* FROM gate, json_populate_recordset(NULL::charges, ($9::json[])[n]) charge
-- when locked charges
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, committed_cents = excluded.committed_cents, canceled_at = excluded.canceled_at,
        reference = excluded.reference, description = excluded.description, customer_id = excluded.customer_id,
        metadata = excluded.metadata, details = excluded.details, amount_cents = excluded.amount_cents,
        currency = excluded.currency, payment_method_id = excluded.payment_method_id, capture = excluded.capture,
        installments = excluded.installments, pix_lifetime_seconds = excluded.pix_lifetime_seconds,
        boleto_term_days = excluded.boleto_term_days, return_url = excluded.return_url,
        allows_challenge = excluded.allows_challenge, saves_method = excluded.saves_method, methods = excluded.methods
-- when charges
),
-- when payments
saved_payments AS (
    INSERT INTO payments SELECT payment.* FROM gate, json_populate_recordset(NULL::payments, ($10::json[])[n]) payment
-- when locked payments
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
        updated_at = excluded.updated_at, reference = excluded.reference, description = excluded.description,
        customer_id = excluded.customer_id, metadata = excluded.metadata, details = excluded.details
-- when payments
),
-- when payouts
saved_payouts AS (
    INSERT INTO payouts SELECT payout.* FROM gate, json_populate_recordset(NULL::payouts, ($11::json[])[n]) payout
    ON CONFLICT (id, kind) DO UPDATE
    SET status = excluded.status, send_at = excluded.send_at, is_sending = excluded.is_sending,
        updated_at = excluded.updated_at
),
-- when customers
saved_customers AS (
    INSERT INTO customers SELECT customer.* FROM gate, json_populate_recordset(NULL::customers, ($12::json[])[n]) customer
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, description = excluded.description, metadata = excluded.metadata,
        details = excluded.details, email = excluded.email, default_method_id = excluded.default_method_id
),
-- when payment methods
saved_payment_methods AS (
    INSERT INTO payment_methods
    SELECT saved.* FROM gate, json_populate_recordset(NULL::payment_methods, ($13::json[])[n]) saved
    ON CONFLICT (id) DO UPDATE
    SET status = excluded.status, customer_id = excluded.customer_id, metadata = excluded.metadata, details = excluded.details
),
-- when card tokens
saved_card_tokens AS (
    INSERT INTO card_tokens SELECT token.* FROM gate, json_populate_recordset(NULL::card_tokens, ($14::json[])[n]) token
),
-- when 3DS sessions
saved_three_ds_sessions AS (
    INSERT INTO three_ds_sessions
    SELECT session.* FROM gate, json_populate_recordset(NULL::three_ds_sessions, ($15::json[])[n]) session
    ON CONFLICT (account_id, id) DO UPDATE SET used = excluded.used
),
-- when jobs
scheduled AS (
    INSERT INTO jobs (account_id, id, queue, task, receiver, due_at, held_by)
    SELECT $1[n], id, queue, task, receiver, due_at, held_by
    FROM gate, json_populate_recordset(NULL::jobs, ($16::json[])[n]) job
    ON CONFLICT (id) DO UPDATE
    SET task = excluded.task, due_at = excluded.due_at, wake_at = DEFAULT, fence = NULL, failures = 0, last_error = NULL
),
-- when ended jobs
ended AS (
    DELETE FROM jobs WHERE id = ANY (ARRAY(SELECT value::uuid FROM gate, json_array_elements_text(($17::json[])[n])))
),
-- when credits
credited AS (
    INSERT INTO waiting_credits (account_id, currency, amount_cents)
    SELECT $1[n], ($18::text[])[n], sum(($19::bigint[])[n]) FROM gate WHERE $19[n] > 0
    GROUP BY 1, 2
),
-- when entries
posted AS (
    INSERT INTO ledger_entries (account_id, posting_id, ledger_account, operation_id, amount_cents, currency, posted_at)
    SELECT $1[n], posting_id, ledger_account, operation_id, amount_cents, currency, posted_at
    FROM (SELECT unnest($28::bigint[]) AS n, unnest($29::uuid[]) AS posting_id, unnest($30::text[]) AS ledger_account,
                 unnest($31::uuid[]) AS operation_id, unnest($32::bigint[]) AS amount_cents,
                 unnest($33::text[]) AS currency, unnest($34::timestamptz[]) AS posted_at) line
    WHERE n = ANY (ARRAY(TABLE gate))
),
-- when events
published AS (
    INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at)
    SELECT $1[n], id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at
    FROM (SELECT unnest($35::bigint[]) AS n, unnest($36::uuid[]) AS id, unnest($37::uuid[]) AS operation_id,
                 unnest($38::text[]) AS profile, unnest($39::text[]) AS event_type, unnest($40::json[]) AS shown,
                 unnest($41::text[]) AS url, unnest($42::boolean[]) AS has_own_url, unnest($43::text[]) AS fault,
                 unnest($44::json[]) AS body, unnest($45::timestamptz[]) AS created_at) event
    WHERE n = ANY (ARRAY(TABLE gate))
),
-- when always
-- An entry that has a status is final: the gateway gave up waiting for this commit and said so.
journalled AS (
    INSERT INTO journal (account_id, id, key, status, operation_id, is_read, name, entry, bodies)
    SELECT $1[n], ($20::uuid[])[n], ($21::text[])[n], ($22::integer[])[n], ($23::uuid[])[n], ($24::boolean[])[n],
           ($25::text[])[n], ($26::json[])[n], ($27::json[])[n]
    FROM gate WHERE $20[n] IS NOT NULL
    ON CONFLICT (account_id, id) DO UPDATE
    SET status = excluded.status, operation_id = excluded.operation_id, name = excluded.name, entry = excluded.entry,
        bodies = excluded.bodies
    WHERE journal.status IS NULL
    RETURNING id, account_id
),
unconfirmed AS (
    INSERT INTO unconfirmed_entries (request_id, account_id) TABLE journalled
)
SELECT ARRAY(TABLE live) AS live, ARRAY(TABLE gate) AS passed
