#!/usr/bin/env bash
# Since when has each of a rowing club's boats had one of its present crew?
# Veterans.java is written for Hadoop 1's first API, org.apache.hadoop.mapred, and runs as it is.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data members-java .
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

mkdir "$build/classes"
javac -classpath "$(hadoop classpath)" -d "$build/classes" Veterans.java
jar cf "$build/club.jar" -C "$build/classes" .

# A job refuses to write to a folder that exists.
hadoop fs -rm -r -f -skipTrash sengi_veterans >&2
hadoop fs -mkdir -p sengi_veterans/in
hadoop fs -put data/members.csv sengi_veterans/in

hadoop jar "$build/club.jar" club.Veterans sengi_veterans/in sengi_veterans/out
hadoop fs -cat sengi_veterans/out/part-00000
