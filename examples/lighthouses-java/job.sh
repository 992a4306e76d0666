#!/usr/bin/env bash
# A register of lighthouses in HBase, kept by a Java program.
# It needs a JDK, and HBase's client: sengi java setup hbase
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data lighthouses-java .

# A Java client needs the server. One that is already running is left so.
build=$(mktemp -d)
if [[ $(sengi serve --status) == *hbase-master* ]]; then
    trap 'rm -rf "$build"' EXIT
else
    trap 'rm -rf "$build"; stop-hbase.sh >&2' EXIT
    start-hbase.sh >&2
fi

jars=$(hbase classpath)
javac -proc:none -cp "$jars" -d "$build" Register.java
HBASE_CLASSPATH=$build hbase Register data/lighthouses.tsv
