# Needs Go, make, Python 3 with pip, and Java 17 with Maven. All else is installed into $(CACHE).
CACHE ?= $(CURDIR)/.cache
export CGO_ENABLED := 0

LINT_VERSION := v2.15.0
DUCKDB_VERSION := 2.0.1
JYTHON_VERSION := 2.7.4
PYTHON_LINT_PACKAGES := ruff==0.17.8 mypy==2.5.0
PYTHON_PEER_PACKAGES := pyarrow==27.0.0 polars==2.2.0 fastavro==1.15.0 cramjam==2.15.1

LINT := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint
export DUCKDB := $(CACHE)/duckdb-$(DUCKDB_VERSION)/duckdb_cli/duckdb
PIP_INSTALL := python3 -m pip install --quiet --disable-pip-version-check
MAVEN := mvn --quiet --batch-mode
# The recipe for a folder of the jars that the first prerequisite, a pom, lists. It may be called with options for Maven.
define copy_jars
rm -rf $@ $@.new
$(MAVEN) --file $< dependency:copy-dependencies $(1) -DoutputDirectory=$@.new
mv $@.new $@
endef
# A folder of Python packages is named for their versions.
folder_for = $(CACHE)/python-$(firstword $(shell echo $(1) | cksum))
PYTHON_LINT := $(call folder_for,$(PYTHON_LINT_PACKAGES))
PYTHON_PEERS := $(call folder_for,$(PYTHON_PEER_PACKAGES))
PYTHON_FILES := bench/peer.py conformance/tpc/engines.py internal/format/parquet/testdata/make_fixtures.py $(wildcard internal/function/scriptfn/python/*.py internal/process/python/*.py)
PEERS_POM := internal/format/peertest/pom.xml
export JAVA_PEERS := $(CACHE)/java-peers
PIG_PEER := $(CACHE)/pig-peer
export JYTHON := $(CACHE)/jython-standalone-$(JYTHON_VERSION).jar
JARS_HOME := $(CACHE)/jars-home
QEMU := $(or $(shell command -v qemu-aarch64-static),$(CACHE)/qemu/usr/bin/qemu-aarch64-static)
export SENGI := $(CURDIR)/bin/sengi

# Each file there adds what one tool's tests need to `peers`, and its Python to PYTHON_FILES.
include $(wildcard make/*.mk)

.DEFAULT_GOAL := build
.PHONY: peers build test download compile test-arm64 lint lint-go lint-python cross bench

build:
	go build -o $(SENGI) ./cmd/sengi

# Nothing in peers may need the build, which runs beside it.
peers: $(DUCKDB) $(JAVA_PEERS) $(JYTHON)
# Downloads run beside the compiler, but one at a time, since Maven does not lock its repository. The linter includes go vet.
test:
	$(MAKE) --no-print-directory -j2 download compile
	$(SENGI) --home $(JARS_HOME) java setup hadoop pig hive hbase hbase1
	APACHE_JARS=$(JARS_HOME)/sengi-jars go test -tags peers -vet=off -timeout 19m ./...
download:
	$(MAKE) --no-print-directory -j1 lint-python peers
compile:
	$(MAKE) --no-print-directory -j1 build lint-go

# The NEON loops run under qemu wherever Debian's package of it can be fetched.
test: $(if $(shell command -v apt-get),test-arm64)
test-arm64: $(QEMU)
	GOARCH=arm64 go test -exec $(QEMU) ./internal/simd

lint: lint-go lint-python
lint-go: $(LINT)
	$(LINT) run
lint-python: $(PYTHON_LINT)
	$(PYTHON_LINT)/bin/ruff check --no-cache --line-length 140 $(PYTHON_FILES)
	$(PYTHON_LINT)/bin/ruff format --check --no-cache --line-length 140 $(PYTHON_FILES)
	PYTHONPATH=$(PYTHON_LINT) python3 -m mypy --strict --ignore-missing-imports --cache-dir $(CACHE)/mypy $(PYTHON_FILES)

# This compiles everything twice more, which `make test` has no time for.
cross:
	GOOS=darwin GOARCH=arm64 go vet ./cmd/... ./bench/...
	GOOS=windows go vet ./cmd/... ./bench/...

# BENCH takes the harness's flags, as in: make bench BENCH='-only word -runs 9'
HARNESS := PYTHONPATH=$(PYTHON_PEERS) go run ./bench -data $(CACHE)/bench -sengi $(SENGI) -duckdb $(DUCKDB) -python python3 -pig $(PIG_PEER)
bench: build $(DUCKDB) $(PYTHON_PEERS) $(PIG_PEER)
	$(HARNESS) $(BENCH) -generate
	$(HARNESS) $(BENCH)

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(DUCKDB):
	$(PIP_INSTALL) --no-deps --target $(CACHE)/duckdb-$(DUCKDB_VERSION) duckdb-cli==$(DUCKDB_VERSION)
	chmod +x $@

# apt-get keeps its lists here, so that it needs no root.
$(CACHE)/qemu/usr/bin/qemu-aarch64-static: APT := apt-get -qq -o Dir::State::Lists=$(CACHE)/qemu/lists -o Dir::Cache=$(CACHE)/qemu
$(CACHE)/qemu/usr/bin/qemu-aarch64-static:
	mkdir -p $(CACHE)/qemu/lists/partial
	cd $(CACHE)/qemu && $(APT) update && $(APT) download qemu-user-static
	cd $(CACHE)/qemu && dpkg-deb --fsys-tarfile qemu-user-static_*.deb | tar -x ./usr/bin/$(@F) && rm -r lists *.deb

$(PYTHON_LINT):
	$(PIP_INSTALL) --target $@ $(PYTHON_LINT_PACKAGES)

$(PYTHON_PEERS):
	$(PIP_INSTALL) --target $@ $(PYTHON_PEER_PACKAGES)

$(JAVA_PEERS): $(PEERS_POM)
$(PIG_PEER): bench/pig.pom.xml
$(JAVA_PEERS) $(PIG_PEER):
	$(copy_jars)

$(JYTHON):
	$(MAVEN) --file $(PEERS_POM) dependency:copy -Dartifact=org.python:jython-standalone:$(JYTHON_VERSION) -DoutputDirectory=$(@D)
