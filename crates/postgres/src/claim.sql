-- The claim, for any number of requests. The primary key lets one of any number of rivals insert.
-- A loser gets the key's record, unless the winner is too recent for this statement to see.
WITH claim AS MATERIALIZED (
    SELECT *, (SELECT stored FROM idempotency_keys stored
               WHERE (account_id, space, key) = (claim.account_id, claim.space, claim.key)) AS stored
    FROM unnest(hold_accounts($1, $2), $1, $3::text[], $4::text[], $5::uuid[], $6::uuid[], $7::uuid[], $8::bytea[],
                $9::json[], $10::interval[], $11::json[], $12::json[])
    WITH ORDINALITY claim (now, account_id, space, key, fence, resource_id, request_id, fingerprint,
                           payload, lease, request, resume_task, position)
),
won AS (
    INSERT INTO idempotency_keys (account_id, space, key, fence, resource_id, request_id, fingerprint, payload, request,
                                  version, state, lease_expires_at)
    SELECT account_id, space, key, fence, resource_id, request_id, fingerprint, payload, request, $13, 'in_flight', now + lease
    FROM claim WHERE now IS NOT NULL AND stored IS NULL
    ON CONFLICT DO NOTHING
    RETURNING fence
),
-- A claim that keeps its request also gets the job that finishes it if its holder dies.
guarded AS (
    INSERT INTO jobs (id, account_id, task, due_at)
    SELECT resource_id, account_id, resume_task, now + lease FROM claim WHERE resume_task IS NOT NULL AND fence IN (TABLE won)
)
SELECT now, fence IN (TABLE won) AS "is_won!", (stored).state, (stored).fingerprint AS "fingerprint: _", (stored).fence,
       (stored).lease_expires_at, (stored).expires_at, (stored).resource_id, (stored).request_id, (stored).version,
       (stored).payload AS "payload: _", (stored).request AS "request: _", (stored).snapshot AS "snapshot: _"
FROM claim ORDER BY position
