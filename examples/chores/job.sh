#!/usr/bin/env bash
# How can three workers share a list of chores, so that each is done once?
# They agree through ZooKeeper, a small tree of nodes that all of them see alike.
set -euo pipefail
cd "$(dirname "$0")"
[ -d data ] || sengi examples --data chores .

if [[ $(sengi serve --status 2>/dev/null) != *zookeeper* ]]; then
    zkServer.sh start >&2
    trap 'zkServer.sh stop >&2' EXIT
fi
# The shell says that it has connected before each answer. This cuts that off.
zk() { zkCli.sh -server localhost "$@" | sed '1,/^WatchedEvent/d'; }

zk deleteall /sengi_chores 2>/dev/null || true
zk create /sengi_chores
zk create /sengi_chores/claims
zk create /sengi_chores/minutes 0

# A node has a version, and `set -v` fails if another worker has changed it since it was read. The loser reads it again.
add_minutes() {
    for _ in {1..100}; do
        node=$(zk get -s /sengi_chores/minutes)
        total=$(sed -n 1p <<<"$node")
        version=$(sed -n 's/^dataVersion = //p' <<<"$node")
        zk set -v "$version" /sengi_chores/minutes $((total + $1)) 2>/dev/null && return
    done
    return 1
}

# Each worker tries every chore. Only one of them can create its node, and that one does it.
work() {
    while IFS=, read -r chore minutes; do
        if zk create "/sengi_chores/claims/$chore" "$1" 2>/dev/null; then
            echo "$1 does $chore" >&2
            add_minutes "$minutes"
        fi
    done <data/chores.csv
}
workers=()
for worker in worker1 worker2 worker3; do
    work $worker &
    workers+=($!)
done
for process in "${workers[@]}"; do
    wait "$process"
done

echo "Claimed: $(zk ls /sengi_chores/claims)"
echo "Minutes: $(zk get /sengi_chores/minutes)"

# A watch tells a client of the next change, so it need not keep asking. An ephemeral node ends with the session that made it.
echo "A supervisor's session:"
zk <supervisor.txt | grep -o -e '^\[.*' -e 'NodeChildrenChanged path:[^ ]*'
echo "After it: $(zk ls /sengi_chores)"
