PYTHON_FILES += $(wildcard examples/*/*.py)

R_VERSION := 4.6.1
R_PEER := $(CACHE)/r-$(R_VERSION)

# `make test` has no time to install R, or for every example in Java.
.PHONY: test-examples
test-examples: build $(R_PEER)
	$(SENGI) --home $(JARS_HOME) java setup hadoop hbase
	PATH="$(R_PEER)/bin:$$PATH" APACHE_JARS=$(JARS_HOME)/sengi-jars go test -tags peers,slow ./examples -run 'InR$$|InJava'

$(R_PEER):
	micromamba create --quiet --yes --prefix $@ --channel conda-forge r-base=$(R_VERSION)
