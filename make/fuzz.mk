# `make fuzz` runs each fuzz target in turn, and goes on after a failure, whose input Go keeps in the package's testdata/fuzz.
FUZZTIME ?= 10s
# FUZZ picks targets by a pattern on "FOLDER TARGET", as in: make fuzz FUZZ=format/orc FUZZTIME=5m
FUZZ ?= .

.PHONY: fuzz
fuzz:
	@grep -rE --include='*_test.go' '^func Fuzz' cmd internal | sed -E 's|/[^/]*\.go:func (Fuzz[A-Za-z0-9_]*).*| \1|' | sort | grep -E '$(FUZZ)' | { \
		failed=; \
		while read -r folder target; do \
			echo "$$folder $$target"; \
			go test -vet=off -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "./$$folder" </dev/null || failed="$$failed $$folder:$$target"; \
		done; \
		test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }; \
	}
