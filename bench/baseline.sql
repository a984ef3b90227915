-- For pgbench: the least that a durable, idempotent create does, written the usual way. One commit
-- claims the key. A second stores the sale and its event, and completes the key.
INSERT INTO request_keys (shop, key, digest) VALUES (7, gen_random_uuid()::text, md5('body'))
ON CONFLICT DO NOTHING RETURNING key \gset
BEGIN;
INSERT INTO sales (id, shop, reais, currency, state) VALUES (gen_random_uuid(), 7, 25.50, 'BRL', 'paid')
RETURNING id AS sale \gset
INSERT INTO outbox (sale_id, name, body) VALUES (:sale, 'sale.paid', '{"reais": 25.50, "state": "paid"}');
UPDATE request_keys SET status = 201, answer = '{"reais": 25.50, "state": "paid"}' WHERE shop = 7 AND key = :key;
COMMIT;
