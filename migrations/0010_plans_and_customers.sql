-- Charges that are planned first and confirmed later, customers, stored payment methods, partial
-- captures and numeric ids.

-- `details` holds the fields that a provider's API only stores and shows again.
ALTER TABLE charges ADD customer_id uuid, ADD details json,
    -- How the next attempt will be made. `capture` is null for a charge that has no plan.
    ADD payment_method_id    uuid,
    ADD methods              text[],
    ADD capture              boolean,
    ADD installments         smallint,
    ADD pix_lifetime_seconds bigint,
    ADD boleto_term_days     integer,
    ADD return_url           text,
    ADD allows_challenge     boolean,
    ADD saves_method         boolean,
    ADD single_attempt       boolean;

ALTER TABLE payments ADD customer_id uuid, ADD details json,
    -- What was held for a later capture. After a partial one, amount_cents is what was captured.
    ADD authorized_cents       bigint CONSTRAINT capture_fits_the_authorization CHECK (amount_cents <= authorized_cents),
    ADD payment_method_id      uuid,
    ADD payment_method_details json,
    ADD boleto_term_days       integer;

UPDATE payments SET authorized_cents = amount_cents WHERE status = 'authorized';
UPDATE payments SET boleto_term_days = 3 WHERE method = 'boleto';

ALTER TABLE payouts ADD customer_id uuid, ADD details json, ADD charge_id uuid;

UPDATE refunds SET charge_id = transactions.charge_id FROM transactions WHERE transactions.id = refunds.payment_id;

CREATE TABLE customers (
    id                uuid PRIMARY KEY,
    account_id        uuid NOT NULL,
    profile           text COLLATE "C" NOT NULL,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    description       text,
    metadata          json,
    details           json,

    status            text COLLATE "C" NOT NULL CHECK (status IN ('active', 'deleted')),
    email             text COLLATE "C",
    default_method_id uuid
);

CREATE TABLE payment_methods (
    id                uuid PRIMARY KEY,
    account_id        uuid NOT NULL,
    profile           text COLLATE "C" NOT NULL,
    request_id        uuid NOT NULL,
    created_at        timestamptz NOT NULL,
    description       text,
    metadata          json,
    details           json,

    status            text COLLATE "C" NOT NULL CHECK (status IN ('unused', 'attached', 'spent')),
    customer_id       uuid CONSTRAINT attached_to_a_customer CHECK ((customer_id IS NOT NULL) = (status = 'attached')),
    expires_at        timestamptz,
    method            text COLLATE "C" NOT NULL,
    -- The processor's name for the card. Its number and security code are stored nowhere.
    card_reference    text,
    card_brand        text,
    card_last4        text,
    card_expiry_month integer,
    card_expiry_year  integer
);

CREATE INDEX customers_by_status ON customers (account_id, profile, status, id);
CREATE INDEX payment_methods_by_status ON payment_methods (account_id, profile, status, id);
CREATE INDEX customers_by_email ON customers (account_id, email, id) WHERE email IS NOT NULL;
CREATE INDEX charges_by_customer ON charges (customer_id, status, id) WHERE customer_id IS NOT NULL;
CREATE INDEX payments_by_customer ON payments (customer_id, status, id) WHERE customer_id IS NOT NULL;
CREATE INDEX payment_methods_by_customer ON payment_methods (customer_id, status, id) WHERE customer_id IS NOT NULL;
CREATE INDEX refunds_by_charge ON refunds (charge_id, id) WHERE charge_id IS NOT NULL;

-- All that a list can be filtered by. A customer's reference is its e-mail address.
CREATE VIEW listed_resources AS
SELECT id, account_id, profile, 'charge'::text COLLATE "C" AS kind, status, created_at, reference, customer_id,
       NULL::uuid AS charge_id, NULL::uuid AS payment_id, NULL::text COLLATE "C" AS method
FROM charges
UNION ALL
SELECT id, account_id, profile, kind, status, created_at, reference, customer_id, charge_id, NULL::uuid, method
FROM payments
UNION ALL
SELECT id, account_id, profile, kind, status, created_at, reference, customer_id, charge_id, payment_id, NULL::text COLLATE "C"
FROM payouts
UNION ALL
SELECT id, account_id, profile, 'customer'::text COLLATE "C", status, created_at, email, NULL::uuid, NULL::uuid, NULL::uuid,
       NULL::text COLLATE "C"
FROM customers
UNION ALL
SELECT id, account_id, profile, 'payment_method'::text COLLATE "C", status, created_at, NULL::text COLLATE "C", customer_id,
       NULL::uuid, NULL::uuid, method
FROM payment_methods;

-- With the time, it makes the ids that a provider shows as numbers. Gateways share it, so theirs differ.
CREATE SEQUENCE numeric_id_counter;

-- The simulator's reference for a card that declines now spells the reason.
WITH renamed (old_name, new_name) AS (
    VALUES ('sim_declined', 'sim_declined:generic'), ('sim_no_funds', 'sim_declined:insufficient_funds'),
           ('sim_stolen', 'sim_declined:stolen_card')
),
tokens AS (UPDATE card_tokens SET card_reference = new_name FROM renamed WHERE card_reference = old_name)
UPDATE payments SET card_reference = new_name FROM renamed WHERE card_reference = old_name;
