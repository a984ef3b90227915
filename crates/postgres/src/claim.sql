-- The claim, for any number of requests. The primary key lets one of any number of rivals through.
-- A loser gets the key's record, unless the winner is too recent for this statement to see,
-- and the resource that a replay would show.
WITH claims AS (
    SELECT * FROM unnest($1::new_claim[]) WITH ORDINALITY
),
held AS (
    SELECT claims.*, account,
           (SELECT record FROM idempotency_keys record
            WHERE (account_id, space, key) = (claims.account_id, claims.space, claims.key)) AS record
    FROM (SELECT DISTINCT account_id, epoch FROM claims) wanted, hold_account(account_id, epoch) account, claims
    WHERE (claims.account_id, claims.epoch) = (account.id, account.epoch)
),
claimed AS (
    INSERT INTO idempotency_keys
        (account_id, space, key, fence, resource_id, request_id, fingerprint, payload, held, state, lease_expires_at)
    SELECT account_id, space, key, fence, resource_id, request_id, fingerprint, payload, held.held, 'in_flight',
           account_now(account) + lease
    FROM held WHERE record IS NULL
    ON CONFLICT DO NOTHING
    RETURNING fence, lease_expires_at
),
guarded AS (
    INSERT INTO jobs (id, account_id, task, due_at)
    SELECT resource_id, account_id, resume_task, lease_expires_at
    FROM claimed JOIN held USING (fence) WHERE resume_task IS NOT NULL
)
SELECT CASE WHEN held.fence IS NOT NULL THEN account_now(account) END AS now,
       claims.fence = ANY (ARRAY(SELECT fence FROM claimed)) AS "claimed!",
       record AS "record?: KeyRow",
       document AS "document?: Json<Resource>", transactions AS "transactions?: Json<Vec<Resource>>"
FROM claims LEFT JOIN held USING (ordinality)
LEFT JOIN LATERAL (SELECT document, transactions FROM whole_resources
                   WHERE id = (record).resource_id AND (record).state = 'completed' AND (record).snapshot IS NULL
                   LIMIT 1) made ON true
ORDER BY ordinality
