CREATE DATABASE IF NOT EXISTS sengi_example;
USE sengi_example;

CREATE TABLE IF NOT EXISTS visitors (id INT, device STRING, country STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
CREATE TABLE IF NOT EXISTS hits (visitor INT, page STRING, duration INT)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';

LOAD DATA LOCAL INPATH 'data/visitors.csv' OVERWRITE INTO TABLE visitors;
LOAD DATA LOCAL INPATH 'data/hits.csv' OVERWRITE INTO TABLE hits;

SELECT v.page, count(*) AS visits, sum(v.duration) AS total
FROM hits v JOIN visitors p ON v.visitor = p.id
WHERE p.device = 'mobile'
GROUP BY v.page
ORDER BY total DESC
LIMIT 3;
