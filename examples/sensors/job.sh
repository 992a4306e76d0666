#!/usr/bin/env bash
# How cold and how warm did it get in each of three greenhouses?
# A Flume agent runs a program, drops the faulty lines of its output, and files the rest by greenhouse. Hive reads the folders as partitions.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data sensors .

hadoop fs -rm -r -f -skipTrash /tmp/sengi_sensors >&2

# An agent runs until it is stopped, so wait until all has arrived.
flume-ng agent -n greenhouses -f agent.properties >&2 &
agent=$!
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
expected=$(grep -c -v FAULT data/readings.csv)
until (($(hadoop fs -cat '/tmp/sengi_sensors/*/*' 2>/dev/null | wc -l) >= expected)); do
    kill -0 $agent
    sleep 0.1
done
kill $agent
wait $agent || true

hive -S -f extremes.hql
