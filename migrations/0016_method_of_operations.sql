-- The view `operations` says how each payment is paid. The check needs that, since a shop may give
-- each method a price of its own.
CREATE OR REPLACE VIEW operations AS
SELECT id, account_id, profile, 'charge'::text COLLATE "C" AS kind, status, NULL::uuid AS parent_id, request_id, reference,
       amount_cents, currency, NULL::text COLLATE "C" AS outlook, created_at, canceled_at AS updated_at,
       NULL::text COLLATE "C" AS method
FROM charges
UNION ALL
SELECT id, account_id, profile, kind, status, charge_id, request_id, reference,
       amount_cents, currency, NULL::text COLLATE "C", created_at, updated_at, method
FROM payments
UNION ALL
SELECT id, account_id, profile, kind, status, payment_id, request_id, reference,
       amount_cents, currency, outlook, created_at, updated_at, NULL::text COLLATE "C"
FROM payouts;
