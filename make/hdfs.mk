# Hadoop's minicluster: HDFS, YARN and a KDC. internal/storage/hdfs/minicluster starts them.
MINICLUSTER_SOURCE := internal/storage/hdfs/minicluster
export HADOOP_PEER := $(CACHE)/hadoop-peer

.PHONY: hadoop-peer bench-hdfs
peers: hadoop-peer
hadoop-peer: $(HADOOP_PEER)/minicluster.jar

$(HADOOP_PEER)/installed: $(MINICLUSTER_SOURCE)/pom.xml
	rm -rf $(@D)
	$(MAVEN) --file $< dependency:copy-dependencies -DoutputDirectory=$(@D)
	touch $@

$(HADOOP_PEER)/minicluster.jar: $(wildcard $(MINICLUSTER_SOURCE)/*.java) $(HADOOP_PEER)/installed
	javac -J-XX:TieredStopAtLevel=1 -nowarn -proc:none -cp '$(@D)/*' -d $@.classes $(filter %.java,$^)
	jar --create --file $@.new -C $@.classes . && mv $@.new $@ && rm -r $@.classes

bench-hdfs: build hadoop-peer
	go run ./bench/hdfs -sengi $(SENGI) $(BENCH)
