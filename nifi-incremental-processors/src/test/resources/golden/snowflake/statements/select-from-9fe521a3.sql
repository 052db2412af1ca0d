SELECT * FROM (
(
SELECT id, val, ts FROM src
)
) AS checked
LIMIT 0;
