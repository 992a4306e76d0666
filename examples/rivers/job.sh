#!/usr/bin/env bash
# How high did each river rise?
# Five weeks of readings go into HDFS with the file shell. A MapReduce job then finds the highest of each river.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data rivers .
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# HDFS is not your disk: files go in and out with commands. A path with no leading / starts from your home there.
hdfs dfs -rm -r -f -skipTrash sengi_rivers >&2
hdfs dfs -mkdir -p sengi_rivers/arriving
hdfs dfs -copyFromLocal data/week*.tsv sengi_rivers/arriving
hdfs dfs -mv sengi_rivers/arriving sengi_rivers/levels

# A file cannot be edited, but it can grow at its end.
hdfs dfs -appendToFile data/late.tsv sengi_rivers/levels/week5.tsv
hdfs dfs -chmod 640 'sengi_rivers/levels/*'
hdfs dfs -setrep 2 sengi_rivers/levels >&2
echo "Name, bytes, mode and copies:"
hdfs dfs -stat '%n %b %a %r' 'sengi_rivers/levels/*'

# Each file gets a map task. Its lines are already a key and a value, so cat will do as the mapper.
# The combiner cuts each task's lines down to one for each river, and the shuffle takes all of a river's lines to the same reducer.
# Add --show-shuffle to see that happen.
mapred streaming -files highest.awk -input sengi_rivers/levels -output sengi_rivers/highest \
    -mapper cat -combiner 'awk -f highest.awk' -reducer 'awk -f highest.awk' -numReduceTasks 2

hdfs dfs -copyToLocal sengi_rivers/highest "$scratch/highest"
echo "The highest levels, in centimetres:"
sort "$scratch"/highest/part-*
