.PHONY: bench-interfaces
# It takes under two minutes. BENCH takes the program's flags, as in: make bench-interfaces BENCH='-scale 0.1 -seed 7'
bench-interfaces: build $(DUCKDB) $(CACHE)/hive-jdbc-3.1.3-standalone.jar
	go run ./bench/interfaces -sengi $(SENGI) -duckdb $(DUCKDB) -driver $(HIVE_DRIVER) $(BENCH)
