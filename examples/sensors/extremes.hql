DROP TABLE IF EXISTS sengi_sensors;
CREATE EXTERNAL TABLE sengi_sensors (probe STRING, taken STRING, degrees INT) PARTITIONED BY (house STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/tmp/sengi_sensors';
ALTER TABLE sengi_sensors ADD PARTITION (house = 'ferns') PARTITION (house = 'melons') PARTITION (house = 'orchids');

SELECT house, count(*), min(degrees), max(degrees) FROM sengi_sensors GROUP BY house ORDER BY house;
