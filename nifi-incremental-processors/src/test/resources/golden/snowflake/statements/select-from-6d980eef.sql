SELECT * FROM (
SELECT * FROM stg_a WHERE val = 'x'
) AS checked
LIMIT 0;
