# Releases. It needs GNU tar and coreutils, and dpkg-deb. A version is the tag, or else the commit's date and name.
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | cut -c2- | grep . || git log -1 --date=format:%Y%m%d --format=0.0.%cd+%h)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: dist
dist: build
	bash packaging/dist.sh dist $(VERSION) $(SENGI) $(PLATFORMS)
