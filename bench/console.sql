-- Grows the one account of a fresh gateway to :requests requests, with copies of the rows that its
-- real requests left. Each copy is a day older than the next, and has ids, keys and references of its own.
SET search_path = umavez;

CREATE TEMPORARY VIEW original AS
SELECT account_id::text, left(min(id::text), 6) AS id_prefix, min(left(entry ->> 'at', 10)) AS day,
       :requests / count(*) - 1 AS copies
FROM journal GROUP BY account_id;

CREATE TEMPORARY TABLE changes AS
SELECT original.*, n, lpad(to_hex(('x' || id_prefix)::bit(24)::integer - n), 6, '0') AS new_id_prefix,
       (day::date - n)::text AS new_day
FROM original, generate_series(copies::integer, 1, -1) n;

SELECT format($$
    WITH originals AS MATERIALIZED (SELECT replace(to_json(t)::text, account_id::text, '@account') AS row FROM %1$I t)
    INSERT INTO %1$I
    SELECT copy.* FROM changes, originals, json_populate_record(NULL::%1$I,
        replace(replace(replace(replace(replace(row,
            id_prefix, new_id_prefix), day, new_day), 'order-0', 'order-' || n),
            '00000000-aaaa', lpad(n::text, 8, '0') || '-aaaa'), '@account', changes.account_id)::json) copy
$$, name)
FROM unnest(ARRAY['journal', 'charges', 'payments', 'payouts', 'events', 'ledger_entries']) name \gexec

DELETE FROM waiting_credits;
UPDATE balances SET folded_cents = (SELECT sum(amount_cents) FROM ledger_entries WHERE ledger_account = 'merchant');

SELECT format('%s requests, %s operations, %s events and %s ledger entries', (SELECT count(*) FROM journal),
              (SELECT count(*) FROM operations), (SELECT count(*) FROM events), (SELECT count(*) FROM ledger_entries));
