-- The claim, for any number of requests. The primary key lets one of any number of rivals through.
-- A loser gets the key's record, unless the winner is too recent for this statement to see.
-- If its replay shows the present state, it gets that too.
WITH claims AS (
    SELECT * FROM unnest(
        $1::uuid[], $2::integer[], $3::text[], $4::text[], $5::uuid[], $6::uuid[], $7::uuid[], $8::bytea[], $9::json[],
        $10::interval[], $11::json[], $12::json[], $13::text[], $14::uuid[]
    ) WITH ORDINALITY claim (
        account_id, epoch, space, key, fence, resource_id, request_id, fingerprint, payload,
        lease, request, resume_task, shown_kind, shown_id, number
    )
),
live AS (
    SELECT claims.*, account_now(account) AS now,
           (SELECT record FROM idempotency_keys record
            WHERE (account_id, space, key) = (claims.account_id, claims.space, claims.key)) AS record
    FROM (SELECT DISTINCT account_id, epoch FROM claims) wanted, hold_account(account_id, epoch) account, claims
    WHERE (claims.account_id, claims.epoch) = (account.id, account.epoch)
),
claimed AS (
    INSERT INTO idempotency_keys
        (account_id, space, key, fence, resource_id, request_id, fingerprint, payload, request, state, lease_expires_at)
    SELECT account_id, space, key, fence, resource_id, request_id, fingerprint, payload, request, 'in_flight', now + lease
    FROM live WHERE record IS NULL
    ON CONFLICT DO NOTHING
    RETURNING fence, lease_expires_at
),
-- A claim that keeps its request also gets the job that finishes it if its holder dies.
guarded AS (
    INSERT INTO jobs (id, account_id, task, due_at)
    SELECT resource_id, account_id, resume_task, lease_expires_at
    FROM claimed JOIN live USING (fence) WHERE resume_task IS NOT NULL
)
SELECT now, claims.fence = ANY (ARRAY(SELECT fence FROM claimed)) AS "claimed!",
       (record).state, (record).fingerprint AS "fingerprint: _", (record).fence, (record).lease_expires_at,
       (record).expires_at, (record).resource_id, (record).request_id, (record).payload AS "payload: _",
       (record).request AS "request: _", (record).snapshot AS "snapshot: _",
       charge AS "charge: _", payments AS "payments: _", payout AS "payout: _"
FROM claims LEFT JOIN live USING (number),
     operation_rows(coalesce(claims.shown_id, (record).resource_id),
                    CASE WHEN (record).state = 'completed' AND (record).snapshot IS NULL THEN claims.shown_kind END)
ORDER BY number
