-- Three ways to look at data before you trust a script. After job.sh, run: sengi pig explore.pig
plays = LOAD 'sengi_playlists/plays.avro' USING AvroStorage();

-- The schema.
DESCRIBE plays;

-- About one row in twenty.
some = SAMPLE plays 0.05;
DUMP some;

-- A few rows, followed through each step.
by_song = GROUP plays BY song;
counted = FOREACH by_song GENERATE group AS song, COUNT(plays) AS times;
ILLUSTRATE counted;
