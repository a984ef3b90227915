-- A planned charge gets a client secret of its own. Clients already hold the secrets of stored ones,
-- which are the bits of the id in reverse order.
ALTER TABLE charges ADD COLUMN client_secret uuid;
UPDATE charges
SET client_secret = translate(reverse(replace(id::text, '-', '')), '0123456789abcdef', '084c2a6e195d3b7f')::uuid
WHERE capture IS NOT NULL;

-- A key says which version of the rules keyed and compared its request.
ALTER TABLE idempotency_keys ADD COLUMN version smallint NOT NULL DEFAULT 1;

-- The tables have the core's names. These views have the providers', for people who query by hand.
CREATE VIEW stripe_payment_intents AS SELECT * FROM charges WHERE profile = 'stripe';
CREATE VIEW stripe_charges AS SELECT * FROM transactions WHERE profile = 'stripe';
CREATE VIEW stripe_refunds AS SELECT * FROM refunds WHERE profile = 'stripe';
CREATE VIEW mercadopago_payments AS SELECT * FROM payment_intents WHERE profile = 'mercadopago';
CREATE VIEW mercadopago_orders AS SELECT * FROM charges WHERE profile = 'mercadopago';
CREATE VIEW mercadopago_order_payments AS SELECT * FROM transactions WHERE profile = 'mercadopago';
CREATE VIEW mercadopago_refunds AS SELECT * FROM refunds WHERE profile = 'mercadopago';
CREATE VIEW mercadopago_card_tokens AS SELECT * FROM payment_methods WHERE profile = 'mercadopago';
