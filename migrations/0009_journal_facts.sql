-- The journal now records what each answer told the client, what each lookup searched, and how its route
-- treats the key. This fills those facts in for the entries of the three profiles that came before.

CREATE FUNCTION url_decoded(encoded text) RETURNS text LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN (SELECT convert_from(string_agg(CASE WHEN part[1] ~ '^%..$' THEN decode(substr(part[1], 2), 'hex')
                                                ELSE convert_to(part[1], 'UTF8') END, '' ORDER BY position), 'UTF8')
            FROM regexp_matches(replace(encoded, '+', ' '), '%[0-9a-fA-F]{2}|.', 'g') WITH ORDINALITY parts (part, position));
EXCEPTION WHEN data_exception THEN
    -- It is not text, so it matched no reference, and as it stands it matches none either.
    RETURN encoded;
END
$$;

CREATE FUNCTION with_facts(old jsonb, status integer) RETURNS jsonb LANGUAGE sql AS $$
    SELECT old || jsonb_strip_nulls(jsonb_build_object(
        'told', CASE
            WHEN status = 202 THEN 'undecided'
            WHEN status < 400 THEN 'accepted'
            WHEN status >= 500 THEN 'server_error'
            WHEN status IN (402, 422) AND NOT old -> 'faults' ? 'reject' THEN 'rejected'
            WHEN status = 404 AND old ->> 'decision' = 'read' THEN 'not_found'
            WHEN status IS NOT NULL THEN 'nothing'
        END,
        'search', CASE WHEN old ->> 'decision' = 'read' THEN jsonb_build_object(
            'kinds', CASE regexp_replace(old ->> 'route', '/\{.*\}$', '')
                WHEN '/v1/charges' THEN '["charge"]'
                WHEN '/v1/transactions' THEN '["transaction"]'
                WHEN '/api/v1/paymentintents' THEN '["payment_intent"]'
                WHEN '/api/v1/refund-requests' THEN '["refund"]'
                WHEN '/api/v1/withdrawals' THEN '["withdrawal"]'
                WHEN '/pix/v1/transactions' THEN '["pix_charge", "pix_transfer"]'
                ELSE '[]'
            END::jsonb,
            'name', CASE WHEN old ->> 'route' LIKE '%}'
                THEN coalesce(old ->> 'key', substring(old ->> 'path' FROM '[^/]*$'))
                ELSE url_decoded(substring(old ->> 'query' FROM '(?:^|&)reference=([^&]*)'))
            END
        ) END,
        'key_retention_seconds', CASE WHEN old ->> 'key_space' LIKE 'intents/%' THEN 24 * 60 * 60 END,
        'key_place', CASE WHEN old ->> 'decision' = 'key_ignored' AND (old ->> 'takes_key')::boolean
            THEN 'the body''s idempotencyKey field' END,
        'named_by_key', CASE WHEN old #>> '{purchase,kind}' IN ('pix_charge', 'pix_transfer') THEN true END,
        -- A purchase is now stored as the control API shows it.
        'purchase', CASE WHEN old ->> 'purchase' IS NOT NULL THEN
            (old -> 'purchase') - 'amount_cents' - 'target_id'
                || jsonb_build_object('amountCents', old #> '{purchase,amount_cents}', 'target', old #> '{purchase,target_id}')
        END
    ))
$$;

-- These two repeat parts of the entry, so that its indexes need not parse it. `name` is the start of the
-- order that a request names, or of what a lookup asks for. It is null if an operation leads to the request.
ALTER TABLE journal ADD is_read boolean NOT NULL DEFAULT false, ADD name text COLLATE "C";

UPDATE journal SET (entry, is_read, name) = (
    SELECT facts::json, facts ->> 'method' = 'GET',
           CASE WHEN operation_id IS NULL OR status IS NULL OR status >= 300
                THEN left(coalesce(facts #>> '{purchase,identity}', facts #>> '{search,name}'), 250) END
    FROM with_facts(entry::jsonb, status) facts);

DROP FUNCTION with_facts, url_decoded;
