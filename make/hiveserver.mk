# The clients of HiveServer2: Apache's JDBC drivers, PyHive, impyla and JasperReports.
HIVE_CLIENT_PACKAGES := pyhive==0.7.0 impyla==0.24.0 thrift-sasl==0.4.3 pure-sasl==0.6.2
export HIVE_CLIENTS := $(call folder_for,$(HIVE_CLIENT_PACKAGES))
export HIVE_DRIVER := $(CACHE)/hive-jdbc-3.1.3-standalone.jar
export HIVE_2_DRIVER := $(CACHE)/hive-jdbc-2.3.9-standalone.jar
export JASPER_PEER := $(CACHE)/jasper-peer
JASPER_POM := internal/service/hiveserver/testdata/pom.xml
PYTHON_FILES += internal/service/hiveserver/testdata/clients.py

.PHONY: hiveserver-clients bench-hiveserver
peers: hiveserver-clients
hiveserver-clients: $(HIVE_CLIENTS) $(HIVE_DRIVER) $(HIVE_2_DRIVER) $(JASPER_PEER)

$(HIVE_CLIENTS):
	$(PIP_INSTALL) --target $@ $(HIVE_CLIENT_PACKAGES)

$(CACHE)/hive-jdbc-%-standalone.jar:
	$(MAVEN) --file $(JASPER_POM) dependency:copy -Dartifact=org.apache.hive:hive-jdbc:$*:jar:standalone -DoutputDirectory=$(@D)

$(JASPER_PEER): $(JASPER_POM)
	$(copy_jars)

# It takes about two minutes of CPU, most of it Spark's. BENCH takes the program's flags, as in: make bench-hiveserver BENCH='-rows 100000'
bench-hiveserver: build $(HIVE_DRIVER) spark-peer
	go run ./bench/hiveserver -sengi $(SENGI) -spark $(SPARK_PEER_HOME) -driver $(HIVE_DRIVER) $(BENCH)
