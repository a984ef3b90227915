-- Indexes that lead the console to a purchase from what its requests, operations and events hold.

-- The resource that a journal entry's request is aimed at. The entry is matched as text, because
-- PostgreSQL's JSON operators fail on a NUL anywhere in a document. A client's own text cannot
-- match, since its quotes are escaped.
CREATE FUNCTION target_of(entry json) RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT substring(entry::text FROM '"target": ?"([0-9a-f-]{36})"')::uuid $$;

-- A refund or a confirmation that made nothing has no operation that leads to it.
CREATE INDEX journal_by_target ON journal (account_id, target_of(entry), is_read, id)
    WHERE (status IS NULL OR status >= 300) AND target_of(entry) IS NOT NULL;

-- The number with which an event's body begins, for a provider that numbers its events.
CREATE FUNCTION number_of(body json) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$ SELECT substring(left(body::text, 32) FROM '^\{"id":([0-9]+)') $$;

CREATE INDEX events_by_number ON events (account_id, number_of(body)) WHERE number_of(body) IS NOT NULL;

-- An order with no reference goes by its description. An index entry has a limit, so it keeps the start.
CREATE VIEW described_operations AS
SELECT id, account_id, left(description, 250) COLLATE "C" AS name FROM (
    SELECT id, account_id, reference, description FROM charges
    UNION ALL SELECT id, account_id, reference, description FROM payment_intents
    UNION ALL SELECT id, account_id, reference, description FROM pix_charges
    UNION ALL SELECT id, account_id, reference, description FROM withdrawals
    UNION ALL SELECT id, account_id, reference, description FROM pix_transfers) orders
WHERE reference IS NULL AND description IS NOT NULL;

CREATE INDEX charges_by_description ON charges (account_id, left(description, 250) COLLATE "C", id)
    WHERE reference IS NULL AND description IS NOT NULL;
CREATE INDEX payment_intents_by_description ON payment_intents (account_id, left(description, 250) COLLATE "C", id)
    WHERE reference IS NULL AND description IS NOT NULL;
CREATE INDEX pix_charges_by_description ON pix_charges (account_id, left(description, 250) COLLATE "C", id)
    WHERE reference IS NULL AND description IS NOT NULL;
CREATE INDEX withdrawals_by_description ON withdrawals (account_id, left(description, 250) COLLATE "C", id)
    WHERE reference IS NULL AND description IS NOT NULL;
CREATE INDEX pix_transfers_by_description ON pix_transfers (account_id, left(description, 250) COLLATE "C", id)
    WHERE reference IS NULL AND description IS NOT NULL;
