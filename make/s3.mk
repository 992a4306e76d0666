# SeaweedFS, which is an S3 server, and Hadoop's own client of S3.
SEAWEEDFS_VERSION := 4.18
export SEAWEEDFS := $(CACHE)/seaweedfs-$(SEAWEEDFS_VERSION)/bin/weed
export S3A_PEER := $(CACHE)/s3a-peer

.PHONY: s3-peers test-s3-jobs
peers: s3-peers
s3-peers: $(SEAWEEDFS) $(S3A_PEER)

$(SEAWEEDFS):
	micromamba create --quiet --yes --prefix $(CACHE)/seaweedfs-$(SEAWEEDFS_VERSION) --channel conda-forge seaweedfs=$(SEAWEEDFS_VERSION)

$(S3A_PEER): internal/storage/s3/s3test/pom.xml
	$(copy_jars)

# Every whole-job test that does not depend on the sandbox, on S3. `make test` runs a sample.
test-s3-jobs: $(SEAWEEDFS)
	go test -tags peers -timeout 30m ./internal/cli -run TestS3/sandbox -s3-every 1
