#!/usr/bin/env bash
# Which three board games should each member of a club try next?
# Two games are similar if the same members like them. A member's likely rating is the mean of their own, weighted by similarity.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data recommend .

hadoop fs -rm -r -f -skipTrash sengi_recommend >&2
hadoop fs -mkdir -p sengi_recommend
hadoop fs -put data/ratings.csv sengi_recommend

mahout recommenditembased --input sengi_recommend/ratings.csv --output sengi_recommend/picks \
    --similarityClassname SIMILARITY_COSINE --numRecommendations 3

echo "member [game:likely rating,...]"
hadoop fs -cat 'sengi_recommend/picks/part-*'
