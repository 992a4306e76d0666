#!/usr/bin/env bash
# Is a message to a choir's mailing list real or junk? Naive Bayes learns from three quarters of them, and is tested on the rest.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data spam .

root=sengi_spam
hadoop fs -rm -r -f -skipTrash $root >&2
hadoop fs -mkdir -p $root
hadoop fs -put data/messages $root

# A message's label is the name of its folder.
mahout seqdirectory -i $root/messages -o $root/texts
mahout seq2sparse -i $root/texts -o $root/vectors
mahout split -i $root/vectors/tfidf-vectors --trainingOutput $root/known --testOutput $root/unseen \
    --randomSelectionPct 25 --sequenceFiles -xm sequential

mahout trainnb -i $root/known -li $root/labels -o $root/model
# Mahout reports on standard error.
mahout testnb -i $root/unseen -l $root/labels -m $root/model -o $root/scores 2>&1
