#!/usr/bin/env bash
# Which of a library's leaflets are about the same thing? k-means sees only their words, and not their names.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data topics .

root=sengi_topics
hadoop fs -rm -r -f -skipTrash $root >&2
hadoop fs -mkdir -p $root
hadoop fs -put data/leaflets $root

# Texts become vectors of TF-IDF weights, and each keeps its file's name.
mahout seqdirectory -i $root/leaflets -o $root/texts
mahout seq2sparse -i $root/texts -o $root/vectors --namedVector --norm 2

# The first centres are drawn at random, so another seed may give other clusters. -cl assigns each text to one.
# With Mahout's usual -cd of 0.5, it would stop while the centres still move.
mahout kmeans -i $root/vectors/tfidf-vectors -c $root/first -o $root/clusters -k 3 -x 20 -cd 0.001 -cl --randomSeed 1 \
    -dm org.apache.mahout.common.distance.CosineDistanceMeasure

# The last folder's number is that of the iterations, so a glob names it.
echo "Each cluster's number and leaflets:"
mahout clusterdump -i "$root/clusters/clusters-*-final" -p $root/clusters/clusteredPoints -of CSV
echo "Each cluster's heaviest words:"
mahout clusterdump -i "$root/clusters/clusters-*-final" -d $root/vectors/dictionary.file-0 -dt sequencefile -n 3 -b 24
