# Apache's ZooKeeper with Curator, and the Python clients of ZooKeeper and of HBase's Thrift gateway.
STORE_CLIENT_PACKAGES := kazoo==2.11.0 happybase==1.3.0 thriftpy2==0.7.1
export ZOOKEEPER_PEER := $(CACHE)/zookeeper-peer
export STORE_CLIENTS := $(call folder_for,$(STORE_CLIENT_PACKAGES))
PYTHON_FILES += internal/service/zookeeper/testdata/recipes.py internal/service/hbase/thrift/testdata/session.py

peers: $(ZOOKEEPER_PEER) $(STORE_CLIENTS)

$(ZOOKEEPER_PEER): internal/service/zookeeper/testdata/pom.xml
	$(copy_jars)

$(STORE_CLIENTS):
	$(PIP_INSTALL) --target $@ $(STORE_CLIENT_PACKAGES)
