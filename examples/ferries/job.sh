#!/usr/bin/env bash
# How late is each ferry, on average?
# Pig answers in a few lines, with help from Piggybank. Streaming answers with two Python programs.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data ferries .

hadoop fs -rm -r -f -skipTrash sengi_ferries >&2
hadoop fs -mkdir -p sengi_ferries
hadoop fs -put data/crossings.csv sengi_ferries

pig delays.pig
echo "Pig:"
hadoop fs -cat 'sengi_ferries/by_route/part-*'
echo "Pig, by month:"
hadoop fs -cat 'sengi_ferries/by_month/part-*'

mapred streaming -files delay.py,mean.py -mapper delay.py -reducer mean.py \
    -input sengi_ferries/crossings.csv -output sengi_ferries/streamed
echo "Streaming:"
hadoop fs -cat 'sengi_ferries/streamed/part-*'
