#!/usr/bin/env bash
# How often does each word occur in a ship's logbook? A MapReduce job in Java answers.
# It needs a JDK, and Hadoop's jars: sengi java setup hadoop
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data wordcount-java .

jars=$(hadoop classpath)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
mkdir "$build/classes"
javac -proc:none -cp "$jars" -d "$build/classes" Words.java
jar cfe "$build/words.jar" Words -C "$build/classes" .

hadoop fs -rm -r -f -skipTrash sengi_wordcount_java >&2
hadoop fs -mkdir -p sengi_wordcount_java
hadoop fs -put data/logbook.txt sengi_wordcount_java

hadoop jar "$build/words.jar" sengi_wordcount_java/logbook.txt sengi_wordcount_java/counts
hadoop fs -cat 'sengi_wordcount_java/counts/part-*'
