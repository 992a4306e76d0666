# A standalone HBase, for the benchmark.
.PHONY: bench-hbase
HBASE_PEER := $(CACHE)/hbase-peer
$(HBASE_PEER): bench/hbase/pom.xml
	rm -rf $@ $@.new
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=$@.new
	mv $@.new $@

bench-hbase: build $(HBASE_PEER)
	go run ./bench/hbase -sengi $(SENGI) -jars $(HBASE_PEER) $(BENCH)
