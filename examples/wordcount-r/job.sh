#!/usr/bin/env bash
# How often does each word occur in a ship's logbook? Streaming pipes the text through two R programs.
# Add --show-shuffle to the job's options to see what each is given.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data wordcount-r .

hadoop fs -rm -r -f -skipTrash sengi_wordcount_r >&2
hadoop fs -mkdir -p sengi_wordcount_r
hadoop fs -put data/logbook.txt sengi_wordcount_r

mapred streaming -files emit.R,total.R -mapper emit.R -reducer total.R \
    -input sengi_wordcount_r/logbook.txt -output sengi_wordcount_r/counts
hadoop fs -cat 'sengi_wordcount_r/counts/part-*'
