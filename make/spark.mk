# The Spark and YARN engines. TESTBENCH is a checkout of hortonworks/hive-testbench, and SCALE that of TPC-H.
PYTHON_FILES += internal/cluster/spark/driver.py internal/cluster/spark/testdata/shared_application.py
peers: $(SPARK_PEER)

TPCHGEN_PACKAGES := tpchgen-cli==4.0.0
TPCHGEN := $(call folder_for,$(TPCHGEN_PACKAGES))
SCALE ?= 3
TPCH := $(CACHE)/tpch/scale-$(SCALE)
TPCH_ON_SPARK = SPARK_HOME=$(SPARK_PEER_HOME) PYTHONPATH=$(SPARK_PEER) go run ./conformance/tpc -sengi $(SENGI) -work $(CACHE)/tpc \
	-checkout $(or $(TESTBENCH),$(error set TESTBENCH to a checkout of hortonworks/hive-testbench)) -data $(TPCH) -master 'local-cluster[2,1,4096]'

.PHONY: bench-spark test-spark-tpch test-spark-jobs
# BENCH takes the runner's flags, as in: make bench-spark BENCH="-only '^(1|6)$$$$'"
bench-spark: build $(SPARK_PEER) $(DUCKDB) $(TPCH)
	$(TPCH_ON_SPARK) -peer Spark -rates $(BENCH)

# This compares the answers on Spark with DuckDB's.
test-spark-tpch: build $(SPARK_PEER) $(DUCKDB) $(TPCH)
	$(TPCH_ON_SPARK) $(BENCH)

# JOBS has patterns such as hive/*. A test that reads what a task's program prints to standard error fails, as that stays on the executor.
test-spark-jobs: $(SPARK_PEER)
	go test -tags peers -timeout 2h ./internal/cli -run 'TestSpark/jobs' -spark-jobs '$(or $(JOBS),pig/wordcount pig/clickstream hive/clickstream jaql/operators jaql/same-as-pig-and-hive)'

$(TPCH): | $(TPCHGEN)
	$(TPCHGEN)/bin/tpchgen-cli --scale-factor $(SCALE) --parts 1 --output-dir $@.new --overwrite
	mv $@.new $@

$(TPCHGEN):
	$(PIP_INSTALL) --target $@ $(TPCHGEN_PACKAGES)
