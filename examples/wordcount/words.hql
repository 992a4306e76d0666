CREATE TEMPORARY TABLE sengi_logbook (entry STRING);
LOAD DATA LOCAL INPATH 'data/logbook.txt' INTO TABLE sengi_logbook;

SELECT token, count(*)
FROM sengi_logbook LATERAL VIEW explode(split(lower(entry), ' ')) tokens AS token
GROUP BY token
ORDER BY token;
