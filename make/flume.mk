export FLUME_PEER := $(CACHE)/flume-peer

peers: $(FLUME_PEER)

$(FLUME_PEER): bench/flume/pom.xml
	$(copy_jars)

.PHONY: bench-flume
bench-flume: build $(FLUME_PEER)
	go run ./bench/flume -data $(CACHE)/bench -sengi $(SENGI) -flume $(FLUME_PEER) $(BENCH)
