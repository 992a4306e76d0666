#!/usr/bin/env bash
# What did each listener play last?
# A music player logs its plays in Avro. Pig keeps each listener's latest three, and Voldemort serves them to a web page as JSON.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data playlists .

hadoop fs -rm -r -f -skipTrash sengi_playlists >&2
hadoop fs -mkdir -p sengi_playlists
avro-tools fromjson --schema-file play.avsc data/plays.json | hadoop fs -put - sengi_playlists/plays.avro

# An Avro file carries the schema that wrote it, so a program with a later schema can still read it.
echo "The first play, as a later player reads it:"
hadoop fs -cat sengi_playlists/plays.avro | avro-tools tojson --reader-schema-file later_play.avsc - | sed -n 1p

pig latest.pig
voldemort push sengi_playlists sengi_playlists/latest --key listener --value songs >&2

if [[ $(sengi serve --status 2>/dev/null) != *voldemort* ]]; then
    sengi serve --background voldemort >&2
    trap 'sengi serve --stop voldemort >&2' EXIT
fi
address=$(sengi serve --status | sed -n 's/.* \([0-9.:]*\) (voldemort-http).*/\1/p')
for listener in listener1 listener2 listener3; do
    echo "$listener: $(curl --silent --show-error --fail --noproxy '*' "http://$address/stores/sengi_playlists/$listener")"
done
