-- Copy the data to HDFS, and clear the output of an earlier run.
fs -mkdir -p sengi_example;
fs -put -f data/visitors.csv data/hits.csv sengi_example;
rmf sengi_example/top_pages;

visitors = LOAD 'sengi_example/visitors.csv' USING PigStorage(',') AS (id:int, device:chararray, country:chararray);
hits = LOAD 'sengi_example/hits.csv' USING PigStorage(',') AS (visitor:int, page:chararray, duration:int);

mobile = FILTER visitors BY device == 'mobile';
mobile_hits = JOIN hits BY visitor, mobile BY id;
by_page = GROUP mobile_hits BY page;
totals = FOREACH by_page GENERATE group AS page, COUNT(mobile_hits) AS visits, SUM(mobile_hits.duration) AS total;

ranked = ORDER totals BY total DESC;
longest = LIMIT ranked 3;
STORE longest INTO 'sengi_example/top_pages';
cat sengi_example/top_pages;
