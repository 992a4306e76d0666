# The Chromium that the console's tests drive: the one that CHROMIUM names, or one on PATH, or else Debian's, unpacked here.
UNPACKED_CHROMIUM := $(CACHE)/chromium/usr/lib/chromium/chromium-headless-shell
CHROMIUM ?= $(firstword $(foreach name,chromium-headless-shell chromium google-chrome,$(shell command -v $(name))) $(UNPACKED_CHROMIUM))
export CHROMIUM

peers: $(if $(shell command -v apt-get),$(filter $(UNPACKED_CHROMIUM),$(CHROMIUM)))

$(UNPACKED_CHROMIUM):
	sh make/debian.sh $(CACHE)/chromium chromium
