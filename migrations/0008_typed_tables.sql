-- A table for each noun, in place of one table of JSON documents.
--
-- The nouns that share a state machine share its columns, as partitions of one table: `payments` has
-- transactions, payment intents and Pix charges, and `payouts` has refunds, withdrawals and Pix
-- transfers. Each can be queried by its own name, and the view `operations` lists them all.

-- A gateway of the earlier version can write no more from here on, so nothing is left behind.
LOCK TABLE idempotency_keys, resources IN ACCESS EXCLUSIVE MODE;

CREATE TABLE charges (
    id                uuid NOT NULL,
    account_id        uuid NOT NULL,
    profile           text COLLATE "C" NOT NULL,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    reference         text COLLATE "C",
    description       text,
    customer_name     text,
    customer_document text,
    customer_email    text,
    webhook_url       text,
    metadata          json,

    -- The status and committed_cents follow from its transactions, and are written with them.
    status            text COLLATE "C" NOT NULL,
    amount_cents      bigint NOT NULL,
    currency          text COLLATE "C" NOT NULL,
    -- Paid or awaited.
    committed_cents   bigint NOT NULL CONSTRAINT payments_fit_the_charge CHECK (committed_cents <= amount_cents),
    canceled_at       timestamptz,
    CONSTRAINT amount_is_in_range CHECK (amount_cents BETWEEN 1 AND 9999999999)
);

CREATE TABLE payments (
    id                   uuid NOT NULL,
    account_id           uuid NOT NULL,
    profile              text COLLATE "C" NOT NULL,
    request_id           uuid NOT NULL,
    created_at           timestamptz NOT NULL,
    reference            text COLLATE "C",
    description          text,
    customer_name        text,
    customer_document    text,
    customer_email       text,
    webhook_url          text,
    metadata             json,

    kind                 text COLLATE "C" NOT NULL,
    charge_id            uuid,
    status               text COLLATE "C" NOT NULL,
    amount_cents         bigint NOT NULL CONSTRAINT amount_is_in_range CHECK (amount_cents BETWEEN 1 AND 9999999999),
    currency             text COLLATE "C" NOT NULL,
    fee_cents            bigint NOT NULL,
    -- The payer pays the fee on top of the amount.
    cover_fee            boolean NOT NULL,
    -- One element for each share. A share of a fixed amount has 0 basis points.
    split_recipients     text[],
    split_bps            bigint[],
    split_cents          bigint[],
    return_url           text,
    payer_secret         uuid NOT NULL,
    processor_key        text,

    method               text COLLATE "C" NOT NULL,
    installments         smallint NOT NULL,
    capture              boolean NOT NULL,
    -- The processor's name for the card. Its number and security code are stored nowhere.
    card_reference       text,
    card_brand           text,
    card_last4           text,
    card_expiry_month    integer,
    card_expiry_year     integer,
    pix_lifetime_seconds bigint,
    pix_br_code          text,
    pix_expires_at       timestamptz,
    paid_by_transfer_id  uuid,
    boleto_line          text COLLATE "C",
    boleto_barcode       text,
    boleto_due_date      date,

    -- When it expires or, while it is undecided, when the processor is asked again.
    due_at               timestamptz,
    decline_reason       text,
    paid_at              timestamptz,
    refunded_cents       bigint NOT NULL,
    -- Refunds that have not settled.
    refunding_cents      bigint NOT NULL,
    updated_at           timestamptz NOT NULL,
    CONSTRAINT refunds_fit_the_payment CHECK (refunded_cents + refunding_cents BETWEEN 0 AND amount_cents)
) PARTITION BY LIST (kind);

CREATE TABLE transactions PARTITION OF payments (charge_id NOT NULL) FOR VALUES IN ('transaction');
CREATE TABLE payment_intents PARTITION OF payments FOR VALUES IN ('payment_intent');
CREATE TABLE pix_charges PARTITION OF payments (pix_lifetime_seconds NOT NULL) FOR VALUES IN ('pix_charge');

CREATE TABLE payouts (
    id                uuid NOT NULL,
    account_id        uuid NOT NULL,
    profile           text COLLATE "C" NOT NULL,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    reference         text COLLATE "C",
    description       text,
    customer_name     text,
    customer_document text,
    customer_email    text,
    webhook_url       text,
    metadata          json,

    kind              text COLLATE "C" NOT NULL,
    status            text COLLATE "C" NOT NULL,
    amount_cents      bigint NOT NULL CONSTRAINT amount_is_in_range CHECK (amount_cents BETWEEN 1 AND 9999999999),
    currency          text COLLATE "C" NOT NULL,
    fee_cents         bigint NOT NULL,
    -- The merchant pays the fee on top of the amount.
    cover_fee         boolean NOT NULL,
    payment_id        uuid,
    reason            text,
    pix_key           text,
    br_code           text,
    -- What was known of its fate when it was accepted.
    outlook           text COLLATE "C" NOT NULL,
    send_at           timestamptz,
    -- The bank may have been told to send it, and has not answered.
    is_sending        boolean NOT NULL,
    updated_at        timestamptz NOT NULL
) PARTITION BY LIST (kind);

CREATE TABLE refunds PARTITION OF payouts (payment_id NOT NULL) FOR VALUES IN ('refund');
CREATE TABLE withdrawals PARTITION OF payouts (pix_key NOT NULL) FOR VALUES IN ('withdrawal');
CREATE TABLE pix_transfers PARTITION OF payouts (
    CONSTRAINT transfer_has_one_destination CHECK (num_nonnulls(pix_key, br_code) = 1)
) FOR VALUES IN ('pix_transfer');

CREATE TABLE card_tokens (
    id                uuid NOT NULL,
    account_id        uuid NOT NULL,
    profile           text COLLATE "C" NOT NULL,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    card_reference    text NOT NULL,
    card_brand        text NOT NULL,
    card_last4        text NOT NULL,
    card_expiry_month integer NOT NULL,
    card_expiry_year  integer NOT NULL
);

CREATE TABLE three_ds_sessions (
    id            uuid NOT NULL,
    account_id    uuid NOT NULL,
    profile       text COLLATE "C" NOT NULL,
    request_id    uuid NOT NULL,
    created_at    timestamptz NOT NULL,
    card_token_id uuid NOT NULL,
    amount_cents  bigint NOT NULL,
    currency      text COLLATE "C" NOT NULL,
    used          boolean NOT NULL
);

CREATE VIEW operations AS
SELECT id, account_id, profile, 'charge'::text COLLATE "C" AS kind, status, NULL::uuid AS parent_id, request_id, reference,
       amount_cents, currency, NULL::text COLLATE "C" AS outlook, created_at, canceled_at AS updated_at
FROM charges
UNION ALL
SELECT id, account_id, profile, kind, status, charge_id, request_id, reference,
       amount_cents, currency, NULL::text COLLATE "C", created_at, updated_at
FROM payments
UNION ALL
SELECT id, account_id, profile, kind, status, payment_id, request_id, reference,
       amount_cents, currency, outlook, created_at, updated_at
FROM payouts;

-- Move the documents into the tables. They are read as `json`, never as `jsonb`, so that a
-- merchant's metadata keeps its exact numbers and its order.

CREATE VIEW documents AS
SELECT resources.*, wrapper.value AS body, head.request_id, head.parent_id, head.created_at,
       ordered.description, ordered.webhook_url, ordered.metadata,
       ordered.customer ->> 'name' AS customer_name, ordered.customer ->> 'document' AS customer_document,
       ordered.customer ->> 'email' AS customer_email
FROM resources, json_each(document) wrapper,
     json_to_record(wrapper.value -> 'head') head (request_id uuid, parent_id uuid, created_at timestamptz, "order" json),
     json_to_record(head."order") ordered (description text, webhook_url text, metadata json, customer json);

INSERT INTO payments
SELECT id, account_id, profile, request_id, created_at, reference, description, customer_name, customer_document,
       customer_email, webhook_url, metadata,
       kind, charge_id, documents.status, amount_cents, 'BRL', price.fee_cents, price.cover_fee,
       split.recipients, split.bps, split.cents, terms.return_url, old.payer_secret, old.processor_key,
       terms.method, terms.installments, terms.capture,
       old.card ->> 'processor_reference', old.card ->> 'brand', old.card ->> 'last4',
       (old.card #>> '{expiry,month}')::integer, (old.card #>> '{expiry,year}')::integer,
       CASE WHEN terms.method = 'pix' THEN terms.pix_lifetime_seconds END, old.br_code,
       CASE WHEN terms.method = 'pix' THEN old.expires_at END, NULL,
       boleto_line, old.boleto ->> 'barcode', (old.boleto ->> 'due_date')::date,
       old.due_at, old.decline ->> 'reason', old.paid_at, old.refunded_cents, old.refunding_cents, old.updated_at
FROM documents,
     json_to_record(body) old (terms json, price json, shares json, payer_secret uuid, card json, processor_key text,
                               decline json, br_code text, boleto json, expires_at timestamptz, paid_at timestamptz,
                               refunded_cents bigint, refunding_cents bigint, due_at timestamptz, updated_at timestamptz),
     json_to_record(old.terms) terms (method text, installments smallint, capture boolean, pix_lifetime_seconds bigint,
                                      return_url text),
     json_to_record(old.price) price (fee_cents bigint, cover_fee boolean),
     LATERAL (SELECT array_agg(share #>> '{rule,recipient,value}' ORDER BY position) AS recipients,
                     array_agg(coalesce((share #>> '{rule,portion,percentage}')::bigint, 0) ORDER BY position) AS bps,
                     array_agg((share ->> 'amount_cents')::bigint ORDER BY position) AS cents
              FROM json_array_elements(old.shares) WITH ORDINALITY each (share, position)) split
WHERE kind IN ('transaction', 'payment_intent', 'pix_charge');

INSERT INTO charges
SELECT id, account_id, profile, request_id, created_at, reference, description, customer_name, customer_document,
       customer_email, webhook_url, metadata,
       status, amount_cents, 'BRL', committed_cents, (body ->> 'canceled_at')::timestamptz
FROM documents WHERE kind = 'charge';

-- `refunded` is now final, so a charge that can still be paid does not have it.
UPDATE charges SET status = 'partially_paid'
WHERE status = 'refunded'
  AND id IN (SELECT charge_id FROM transactions WHERE status IN ('pending', 'requires_action', 'processing', 'authorized'));

INSERT INTO payouts
SELECT id, account_id, profile, request_id, created_at, reference, CASE WHEN kind <> 'refund' THEN description END,
       customer_name, customer_document, customer_email, webhook_url, metadata,
       kind, documents.status, amount_cents, 'BRL', price.fee_cents, price.cover_fee,
       parent_id, CASE WHEN kind = 'refund' THEN description END,
       old.destination #>> '{pix_key,value}', old.destination ->> 'br_code',
       old.outlook, old.due_at, false, old.updated_at
FROM documents,
     json_to_record(body) old (price json, destination json, outlook text, due_at timestamptz, updated_at timestamptz),
     json_to_record(old.price) price (fee_cents bigint, cover_fee boolean)
WHERE kind IN ('refund', 'withdrawal', 'pix_transfer');

INSERT INTO card_tokens
SELECT id, account_id, profile, request_id, created_at,
       body #>> '{card,processor_reference}', body #>> '{card,brand}', body #>> '{card,last4}',
       (body #>> '{card,expiry,month}')::integer, (body #>> '{card,expiry,year}')::integer
FROM documents WHERE kind = 'card_token';

INSERT INTO three_ds_sessions
SELECT id, account_id, profile, request_id, created_at,
       (body ->> 'card_token_id')::uuid, (body ->> 'amount')::bigint, 'BRL', (body ->> 'used')::boolean
FROM documents WHERE kind = 'three_ds_session';

DO $$
BEGIN
    IF (SELECT count(*) FROM resources) <> (SELECT count(*) FROM operations) + (SELECT count(*) FROM card_tokens)
                                           + (SELECT count(*) FROM three_ds_sessions) THEN
        RAISE 'some rows of resources have no table to go to';
    END IF;
END
$$;

-- Statements now pass their rows by column name, so the types that mirrored the tables go too.
DROP VIEW documents, whole_resources;
DROP TYPE unit_of_work, new_claim, journal_write;
DROP TABLE resources;

-- `hold_account`, for a statement that serves many requests. It returns each one's time on its
-- account's clock, which is null if the account was reset or deleted.
CREATE FUNCTION hold_accounts(ids uuid[], epochs integer[]) RETURNS timestamptz[] LANGUAGE plpgsql AS $$
DECLARE
    times  timestamptz[];
    moment timestamptz;
BEGIN
    FOR n IN 1 .. cardinality(ids) LOOP
        IF n = 1 OR ids[n] <> ids[n - 1] OR epochs[n] <> epochs[n - 1] THEN
            PERFORM pg_advisory_xact_lock_shared(uuid_hash_extended(ids[n], 0));
            SELECT account_now(accounts) INTO moment FROM accounts WHERE id = ids[n] AND epoch = epochs[n];
        END IF;
        times[n] := moment;
    END LOOP;
    RETURN times;
END
$$;

-- The indexes come after the rows, which is much the quicker way to build them.

ALTER TABLE charges ADD PRIMARY KEY (id);
ALTER TABLE payments ADD PRIMARY KEY (id, kind);
ALTER TABLE payouts ADD PRIMARY KEY (id, kind);
ALTER TABLE card_tokens ADD PRIMARY KEY (account_id, id);
ALTER TABLE three_ds_sessions ADD PRIMARY KEY (account_id, id);

CREATE INDEX charges_by_status ON charges (account_id, profile, status, id);
CREATE INDEX payments_by_status ON payments (account_id, profile, status, id);
CREATE INDEX payouts_by_status ON payouts (account_id, profile, status, id);
CREATE INDEX charges_by_reference ON charges (account_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX payments_by_reference ON payments (account_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX payouts_by_reference ON payouts (account_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX transactions_by_charge ON transactions (charge_id);
CREATE INDEX refunds_by_payment ON refunds (payment_id, id);
CREATE INDEX payments_by_boleto_line ON payments (boleto_line) WHERE boleto_line IS NOT NULL;

-- A key in flight may keep its request. The two commands that can be kept have new names, and their
-- amounts carry a currency.

ALTER TABLE idempotency_keys RENAME held TO request;

CREATE FUNCTION in_reais(cents jsonb) RETURNS jsonb LANGUAGE sql STRICT AS $$
    SELECT jsonb_build_object('cents', cents, 'currency', 'BRL')
$$;

UPDATE idempotency_keys
SET request = jsonb_set(request::jsonb, '{command}', (
    SELECT CASE WHEN transfer IS NOT NULL THEN
               jsonb_build_object('transfer_pix', transfer - 'kind' || jsonb_build_object('amount', in_reais(transfer -> 'amount')))
           ELSE
               jsonb_build_object('create_pix_charge', jsonb_set(charge - 'kind', '{payment,terms}', terms || jsonb_build_object(
                   'amount', in_reais(terms -> 'amount'),
                   'split', ARRAY(SELECT jsonb_set_lax(share, '{portion,fixed}', in_reais(share #> '{portion,fixed}'),
                                                       false, 'return_target')
                                  FROM jsonb_array_elements(terms -> 'split') WITH ORDINALITY each (share, position)
                                  ORDER BY position))))
           END
    FROM (SELECT request::jsonb #> '{command,pay_out}' AS transfer, request::jsonb #> '{command,collect}' AS charge,
                 request::jsonb #> '{command,collect,payment,terms}' AS terms) old))::json
WHERE request IS NOT NULL;

DROP FUNCTION in_reais;

-- An account has a balance in each currency.

ALTER TABLE ledger_entries ADD currency text COLLATE "C" NOT NULL DEFAULT 'BRL';
ALTER TABLE waiting_credits ADD currency text COLLATE "C" NOT NULL DEFAULT 'BRL';
ALTER TABLE balances ADD currency text COLLATE "C" NOT NULL DEFAULT 'BRL',
    DROP CONSTRAINT balances_pkey, ADD PRIMARY KEY (account_id, currency);

DROP VIEW available_balances;

CREATE VIEW available_balances AS
SELECT account_id, currency, sum(cents)::bigint AS available_cents
FROM (SELECT account_id, currency, folded_cents AS cents FROM balances
      UNION ALL
      SELECT account_id, currency, amount_cents FROM waiting_credits) parts
GROUP BY account_id, currency;

-- Locks a balance, folds its waiting credits in, and returns it. The fold is a statement of its own,
-- so it sees what was committed while we waited for the lock. It deletes the credits that it counts,
-- since their ids and times do not say in what order they committed.
CREATE FUNCTION lock_and_fold(wanted_id uuid, wanted_currency text) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    credited_cents  bigint;
    available_cents bigint;
BEGIN
    -- A conflict locks the row, even though the condition leaves it unchanged.
    INSERT INTO balances (account_id, currency, folded_cents) VALUES (wanted_id, wanted_currency, 0)
    ON CONFLICT (account_id, currency) DO UPDATE SET folded_cents = 0 WHERE false;

    WITH credits AS (DELETE FROM waiting_credits WHERE (account_id, currency) = (wanted_id, wanted_currency) RETURNING amount_cents)
    SELECT coalesce(sum(amount_cents), 0) INTO credited_cents FROM credits;

    UPDATE balances SET folded_cents = folded_cents + credited_cents
    WHERE (account_id, currency) = (wanted_id, wanted_currency) RETURNING folded_cents INTO available_cents;
    RETURN available_cents;
END
$$;

-- A payment's journal entry commits with the payment, before its answer is sent. It has a row here
-- until the gateway has heard of that commit and is about to answer. If the commit's reply is lost
-- or the gateway dies, the row stays, and the entry reads as undelivered.
CREATE TABLE unconfirmed_entries (
    request_id uuid PRIMARY KEY,
    account_id uuid NOT NULL
);

CREATE VIEW journal_entries AS
SELECT account_id, id, key, status, operation_id, bodies,
       CASE WHEN EXISTS (SELECT FROM unconfirmed_entries WHERE request_id = journal.id)
            THEN jsonb_set(entry::jsonb, '{delivered}', 'false')::json ELSE entry END AS entry
FROM journal;
