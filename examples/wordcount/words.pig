fs -mkdir -p sengi_wordcount;
fs -put -f data/logbook.txt sengi_wordcount;
rmf sengi_wordcount/counts;

entries = LOAD 'sengi_wordcount/logbook.txt' USING TextLoader() AS (entry:chararray);
tokens = FOREACH entries GENERATE FLATTEN(TOKENIZE(LOWER(entry))) AS token;
tallies = FOREACH (GROUP tokens BY token) GENERATE group AS token, COUNT(tokens) AS times;
alphabetical = ORDER tallies BY token;

STORE alphabetical INTO 'sengi_wordcount/counts';
cat sengi_wordcount/counts;
