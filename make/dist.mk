# Releases. It needs GNU tar and coreutils, and dpkg-deb. A version is the tag, or else the commit's date and name.
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | cut -c2- | grep . || git log -1 --date=format:%Y%m%d --format=0.0.%cd+%h)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
# A static binary keeps the faults of the Go that built it, so releases take its latest patch. The go command fetches it.
RELEASE_GO ?= go1.26.12

.PHONY: dist test-dist
dist: build
	GOTOOLCHAIN=$(RELEASE_GO) bash packaging/dist.sh dist $(VERSION) $(SENGI) $(PLATFORMS)

# This installs what `make dist` made, in each way that the manual offers on Linux.
test-dist: $(QEMU)
	bash packaging/try.sh dist $(VERSION) $(QEMU)
