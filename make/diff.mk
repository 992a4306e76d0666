# DIFF_BENCH takes the program's flags, as in: make bench-diff DIFF_BENCH='-rows 300000'
.PHONY: bench-diff
bench-diff: build $(DUCKDB)
	go run ./bench/diff -sengi $(SENGI) -duckdb $(DUCKDB) -data $(CACHE) $(DIFF_BENCH)
