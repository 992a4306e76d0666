# All of docs/performance.md's figures, from one build in one run. Leave the machine idle.
# STREAMING is a class path with the real Hadoop and its Streaming; without one, the two jobs beside Hadoop are left out.
BENCHMARKS := bench $(addprefix bench-,tenth partitions interfaces sqoop flume oozie zookeeper hbase hiveserver diff search mahout ml spatial images)

.PHONY: figures bench-tenth bench-partitions bench-oozie bench-zookeeper
figures:
	@for target in $(BENCHMARKS); do \
		case $$target in bench) flags="-runs 3 -streaming '$(STREAMING)'";; bench-mahout) flags='-peer-ratings 2000000';; *) flags=;; esac; \
		printf '\n## make %s, at %s\n\n' $$target "$$(date +%T)"; \
		$(MAKE) --silent $$target BENCH="$$flags" SQOOP_BENCH='-rows 5000000' || failed="$$failed $$target"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

# The large jobs on a tenth of their rows, which shows how their times grow.
bench-tenth:
	$(MAKE) bench BENCH='-scale 0.1 -only ^large-'

bench-partitions: build
	go run ./bench/partitions -sengi $(SENGI) $(BENCH)

bench-oozie: build
	go run ./bench/oozie -sengi $(SENGI) $(BENCH)

bench-zookeeper: build $(CACHE)/zookeeper-peer
	go run ./bench/zookeeper -sengi $(SENGI) -jars $(ZOOKEEPER_PEER) $(BENCH)
