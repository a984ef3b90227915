-- Any number of plain lists. Each takes a page of each of its states from an index, and
-- then the newest of those. The last parameter has the kinds that any of them wants.
SELECT n,
       CASE WHEN 'charge' = ANY ($7::text[]) THEN (SELECT charge FROM charges charge WHERE id = page.id)
       END AS "charge: ChargeRow",
       CASE WHEN 'charge' = ANY ($7) THEN ARRAY(SELECT part FROM payments part WHERE kind = 'transaction' AND charge_id = page.id)
       END AS "transactions: Vec<PaymentRow>",
       (SELECT payment FROM payments payment WHERE id = page.id AND kind = ANY ($7)) AS "payment: PaymentRow",
       (SELECT payout FROM payouts payout WHERE id = page.id AND kind = ANY ($7)) AS "payout: PayoutRow"
FROM unnest($1::uuid[]) WITH ORDINALITY list (owner_id, n), LATERAL (
    SELECT id
    FROM unnest(string_to_array(($2::text[])[n], ','), string_to_array(($3::text[])[n], ','),
                string_to_array(($4::text[])[n], ',')) state (wanted_profile, wanted_kind, wanted_status),
         LATERAL (SELECT id FROM operations
                  WHERE account_id = owner_id AND profile = wanted_profile AND kind = wanted_kind AND kind = ANY ($7)
                    AND status >= wanted_status AND (status, id) < (wanted_status, ($5::uuid[])[n])
                  ORDER BY status DESC, id DESC LIMIT ($6::bigint[])[n]) of_one_status
    ORDER BY id DESC LIMIT $6[n]) page
