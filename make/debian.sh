#!/bin/sh
# Usage: debian.sh FOLDER [mariadb] [postgresql] [chromium]
# Unpacks Debian's packages of those programs, and of the servers' clients, into FOLDER. That takes no root.
set -eu
folder=$1
shift
work=$folder.new
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/root"
cd "$work"

if [ $# -gt 0 ]; then
	own="-o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD -o Debug::NoLocking=1"
	apt-get -qq $own update
	wanted=
	for program; do
		case $program in
		chromium) wanted="$wanted chromium-headless-shell chromium-common" ;;
		mariadb) wanted="$wanted mariadb-server-core mariadb-client-core" ;;
		postgresql)
			version=$(apt-cache $own depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9][0-9]*\)$/\1/p')
			wanted="$wanted postgresql-$version postgresql-client-$version"
			;;
		esac
	done
	# Of their dependencies they run with the libraries alone, and without the compiler for queries.
	libraries=$(apt-get $own --simulate --no-install-recommends install $wanted | awk '$1 == "Inst" && $2 ~ /^lib/ && $2 !~ /llvm|z3|perl/ { print $2 }')
	apt-get -qq $own download $wanted $libraries
	for package in *.deb; do
		dpkg-deb --extract "$package" root
	done
fi

mv root "$folder"
cd /
rm -r "$work"
