MAHOUT_PEER := $(CACHE)/mahout-peer

$(MAHOUT_PEER): bench/mahout/pom.xml
	$(call copy_jars,-DincludeScope=runtime)

.PHONY: bench-mahout
bench-mahout: build $(MAHOUT_PEER)
	go run ./bench/mahout -data $(CACHE)/bench -sengi $(SENGI) -jars $(MAHOUT_PEER) $(BENCH)
