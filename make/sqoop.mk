# MariaDB and PostgreSQL, which internal/connector/jdbc/dbtest starts. Debian's packages of those
# that the system lacks are unpacked here, with the libraries that they need. That takes no root.
export DATABASES := $(CACHE)/databases
MISSING_DATABASES ?= $(if $(wildcard /usr/sbin/mariadbd),,mariadb) $(if $(wildcard /usr/lib/postgresql/*/bin/postgres),,postgresql)

peers: $(if $(shell command -v apt-get),$(DATABASES))

$(DATABASES):
	sh make/debian.sh $@ $(MISSING_DATABASES)

# SQOOP_BENCH takes the program's flags, as in: make bench-sqoop SQOOP_BENCH='-rows 5000000'
.PHONY: bench-sqoop
bench-sqoop: build $(if $(shell command -v apt-get),$(DATABASES))
	go run ./bench/sqoop -sengi $(SENGI) $(SQOOP_BENCH)
