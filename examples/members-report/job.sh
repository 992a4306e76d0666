#!/usr/bin/env bash
# What is a rowing club owed, boat by boat?
# Report.java asks Hive over JDBC, as JasperReports and other reporting tools do. They take the same driver and URL.
# It needs Apache's driver. Name its jar in HIVE_DRIVER, or put it in lib/ with:
#   mvn dependency:copy -Dartifact=org.apache.hive:hive-jdbc:3.1.3:jar:standalone -DoutputDirectory=lib
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data members-report .
driver=${HIVE_DRIVER:-lib/hive-jdbc-3.1.3-standalone.jar}
if [ ! -f "$driver" ]; then
    echo "There is no driver at $driver. The top of job.sh says how to get one." >&2
    exit 1
fi

hive -S -f table.hql

if [[ $(sengi serve --status 2>/dev/null) != *hiveserver2* ]]; then
    sengi serve --background hiveserver2 >&2
    trap 'sengi serve --stop hiveserver2 >&2' EXIT
fi

# The URL holds a password, so it stays off the command line, which other users can see.
HIVE_URL=$(sengi hiveserver2 --url) java -classpath "$driver" Report.java 2000
