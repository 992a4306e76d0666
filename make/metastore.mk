# Hive on a real HDFS: a rehearsal under a shadow mount, and migrations to HDFS and S3. `make test` has no time for it.
.PHONY: test-metastore
test-metastore: build peers
	$(SENGI) --home $(JARS_HOME) java setup
	APACHE_JARS=$(JARS_HOME)/sengi-jars go test -tags peers,clusters ./internal/catalog/metastore -run OnHDFS
