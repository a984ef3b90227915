-- Payments by id, or by a date other than their creation. No index has those dates, so it costs as
-- much as the count that goes with it. It is planned for its own values.
WITH matching AS (
    SELECT id, CASE $12::text WHEN 'updated' THEN updated_at WHEN 'paid' THEN paid_at END AS sorted_at
    FROM payments,
        LATERAL (SELECT CASE $8::text WHEN 'updated' THEN updated_at WHEN 'paid' THEN paid_at ELSE created_at END AS at) dated
    WHERE account_id = $1 AND kind = ANY ($2) AND status = ANY ($3) AND profile = ANY ($4)
      AND ($5::text IS NULL OR reference = $5)
      AND ($6::uuid IS NULL OR id = $6)
      AND ($7::text[] IS NULL OR method = ANY ($7))
      AND ($9::timestamptz IS NULL OR dated.at >= $9)
      AND ($10::timestamptz IS NULL OR dated.at < $10)
)
SELECT ARRAY(SELECT id FROM matching WHERE NOT $14
             ORDER BY sorted_at IS NULL, CASE WHEN $11 THEN sorted_at END, CASE WHEN NOT $11 THEN sorted_at END DESC,
                      CASE WHEN $11 THEN id END, id DESC
             LIMIT $13) AS "ids!",
       (SELECT count(*) FROM matching WHERE $14) AS "total!"
