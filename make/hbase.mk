# A standalone HBase, for the benchmark.
.PHONY: bench-hbase
HBASE_PEER := $(CACHE)/hbase-peer
$(HBASE_PEER): bench/hbase/pom.xml
	$(call copy_jars,-DincludeScope=runtime)

bench-hbase: build $(HBASE_PEER)
	go run ./bench/hbase -sengi $(SENGI) -jars $(HBASE_PEER) $(BENCH)
