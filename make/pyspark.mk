# Spark, as PyPI ships it. Its jars also hold Hive 2.3's metastore and JDBC driver, and Spark's Thrift server.
SPARK_PACKAGES := pyspark==4.3.0
SPARK_PEER := $(call folder_for,$(SPARK_PACKAGES))
export SPARK_PEER_HOME := $(SPARK_PEER)/pyspark

$(SPARK_PEER):
	$(PIP_INSTALL) --target $@ $(SPARK_PACKAGES)

# For the files that are read before this one, and so cannot name $(SPARK_PEER) as a prerequisite.
.PHONY: spark-peer
spark-peer: $(SPARK_PEER)
