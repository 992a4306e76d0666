# All of docs/performance.md's tables, from one build in one run. Leave the machine idle.
BENCHMARKS := bench $(addprefix bench-,jaql interfaces sqoop flume oozie zookeeper hbase hiveserver diff search mahout ml spatial images)

.PHONY: figures bench-oozie bench-zookeeper
figures:
	@for target in $(BENCHMARKS); do \
		case $$target in bench) flags='-runs 3';; bench-mahout) flags='-peer-ratings 2000000';; *) flags=;; esac; \
		printf '\n## make %s, at %s\n\n' $$target "$$(date +%T)"; \
		$(MAKE) --silent $$target BENCH="$$flags" SQOOP_BENCH='-rows 5000000' || failed="$$failed $$target"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

bench-oozie: build
	go run ./bench/oozie -sengi $(SENGI) $(BENCH)

bench-zookeeper: build $(CACHE)/zookeeper-peer
	go run ./bench/zookeeper -sengi $(SENGI) -jars $(ZOOKEEPER_PEER) $(BENCH)
