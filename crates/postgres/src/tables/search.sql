-- A filtered list. It is planned for its own values, so a condition whose parameter is null drops
-- out, and so does the direction that was not asked for. It takes a page of each profile and status
-- from an index, and then the first of those.
WITH matching AS NOT MATERIALIZED (
    SELECT id, profile, status FROM listed_resources
    WHERE account_id = $1 AND kind = ANY ($2)
      AND ($5::text IS NULL OR reference = $5)
      AND ($6::uuid IS NULL OR customer_id = $6)
      AND ($7::uuid IS NULL OR charge_id = $7)
      AND ($8::uuid IS NULL OR payment_id = $8)
      AND ($9::text[] IS NULL OR method = ANY ($9))
      AND ($10::timestamptz IS NULL OR created_at >= $10)
      AND ($11::timestamptz IS NULL OR created_at < $11)
),
page AS (
    SELECT id FROM unnest($4::text[]) wanted_profile, unnest($3::text[]) wanted_status,
        LATERAL (SELECT id FROM matching
                 WHERE profile = wanted_profile
                   AND (status, id) > (wanted_status, $12) AND (status, id) < (wanted_status, $13)
                 ORDER BY CASE WHEN $14 THEN status END, CASE WHEN $14 THEN id END, status DESC, id DESC
                 LIMIT $15) of_one_status
    ORDER BY CASE WHEN $14 THEN id END, id DESC
    LIMIT $15
)
SELECT ARRAY(SELECT id FROM page WHERE NOT $16) AS "ids!",
       (SELECT count(*) FROM matching WHERE $16 AND profile = ANY ($4) AND status = ANY ($3)) AS "total!"
