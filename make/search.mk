# The real Lucene. No test needs it: they have its answers, which `make record-search` writes again.
LUCENE_PEER := $(CACHE)/lucene-peer

$(LUCENE_PEER): bench/search/pom.xml
	$(copy_jars)

# SEARCH_BENCH takes the program's flags, as in: make bench-search SEARCH_BENCH='-documents 100000'
.PHONY: bench-search record-search
bench-search: build $(LUCENE_PEER)
	go run ./bench/search -sengi $(SENGI) -lucene $(LUCENE_PEER) $(SEARCH_BENCH)

record-search: $(LUCENE_PEER)
	go run ./bench/search -lucene $(LUCENE_PEER) -record internal/connector/search
