-- The fields and their types come from the file, so LOAD needs no AS.
plays = LOAD 'sengi_playlists/plays.avro' USING AvroStorage();

-- The block runs once for each listener, on the bag of that listener's plays.
latest = FOREACH (GROUP plays BY listener) {
    newest_first = ORDER plays BY minute DESC;
    three = LIMIT newest_first 3;
    GENERATE group AS listener, three.(song, minute) AS songs;
};

STORE latest INTO 'sengi_playlists/latest' USING AvroStorage();
