#!/usr/bin/env bash
# How often does each word occur in a ship's logbook? Streaming pipes the text through two Python programs.
# Add --show-shuffle to the job's options to see what each is given.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data wordcount-python .

hadoop fs -rm -r -f -skipTrash sengi_wordcount_python >&2
hadoop fs -mkdir -p sengi_wordcount_python
hadoop fs -put data/logbook.txt sengi_wordcount_python

mapred streaming -files emit.py,total.py -mapper emit.py -reducer total.py \
    -input sengi_wordcount_python/logbook.txt -output sengi_wordcount_python/counts
hadoop fs -cat 'sengi_wordcount_python/counts/part-*'
