SELECT * FROM (
SELECT MAX(n) AS newest FROM trail
) AS limited
LIMIT 2;
