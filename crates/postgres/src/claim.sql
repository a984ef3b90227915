-- The claim, for any number of requests. Each parameter is an array, whose element `n` is for request `n`,
-- but for the last, which has the kinds that any of them would show in a replay.
--
-- The primary key lets one of any number of rivals through. A loser gets the key's record, unless the
-- winner is too recent for this statement to see. If its replay shows the present state, it gets that too.
WITH claims AS MATERIALIZED (
    SELECT n, now,
           (SELECT record FROM idempotency_keys record
            WHERE (account_id, space, key) = (($1::uuid[])[n], ($3::text[])[n], ($4::text[])[n])) AS record
    FROM unnest(hold_accounts($1::uuid[], $2)) WITH ORDINALITY claim (now, n)
),
claimed AS (
    INSERT INTO idempotency_keys
        (account_id, space, key, fence, resource_id, request_id, fingerprint, payload, request, state, lease_expires_at)
    SELECT $1[n], $3[n], $4[n], ($5::uuid[])[n], ($6::uuid[])[n], ($7::uuid[])[n], ($8::bytea[])[n], ($9::json[])[n],
           ($10::json[])[n], 'in_flight', now + ($11::interval[])[n]
    FROM claims WHERE now IS NOT NULL AND record IS NULL
    ON CONFLICT DO NOTHING
    RETURNING fence
)
-- when a request is kept
-- Its claim also gets the job that finishes it if its holder dies.
, guarded AS (
    INSERT INTO jobs (id, account_id, task, due_at)
    SELECT $6[n], $1[n], ($12::json[])[n], now + $11[n]
    FROM claims WHERE $12[n] IS NOT NULL AND $5[n] = ANY (ARRAY(TABLE claimed))
)
-- when always
SELECT now, $5[n] = ANY (ARRAY(TABLE claimed)) AS claimed,
       (record).state, (record).fingerprint, (record).fence, (record).lease_expires_at, (record).expires_at,
       (record).resource_id, (record).request_id, (record).payload, (record).request, (record).snapshot,
       CASE WHEN 'charge' = ANY ($14::text[]) AND shown_id IS NOT NULL
            THEN (SELECT charge FROM charges charge WHERE id = shown_id) END AS "charge: ChargeRow",
       CASE WHEN 'charge' = ANY ($14) AND shown_id IS NOT NULL
            THEN ARRAY(SELECT part FROM payments part WHERE kind = 'transaction' AND charge_id = shown_id)
       END AS "transactions: Vec<PaymentRow>",
       (SELECT payment FROM payments payment WHERE id = shown_id AND kind = ANY ($14)) AS "payment: PaymentRow",
       (SELECT payout FROM payouts payout WHERE id = shown_id AND kind = ANY ($14)) AS "payout: PayoutRow"
FROM claims, LATERAL (SELECT CASE WHEN (record).state = 'completed'
                                  THEN coalesce(($13::uuid[])[n], (record).resource_id) END AS shown_id) replay
ORDER BY n
