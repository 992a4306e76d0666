#!/usr/bin/env bash
# Usage: dist.sh FOLDER VERSION SENGI OS/ARCH...
# Puts an archive for each platform in FOLDER, a .deb for each Linux one, and their checksums.
# SENGI is a build that runs here, and writes the completions. Run it from the top of the checkout.
set -euo pipefail
folder=$1 version=$2 sengi=$3
shift 3
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

# A static binary holds its libraries, so their licences go with it.
notices() {
	printf '==== Go\n\n' && cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/sengi | sort -u | while read -r module dir; do
		printf '\n==== %s\n\n' "$module"
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | tr '\n' '\0' | xargs -0 cat
	done
}

# Usage: deb ARCHIVE_FOLDER ARCH
deb() {
	local from=$1 root=$work/deb-$2
	install -D "$from/sengi" "$root/usr/bin/sengi"
	install -Dm644 "$from/completions/sengi.bash" "$root/usr/share/bash-completion/completions/sengi"
	install -Dm644 "$from/completions/sengi.zsh" "$root/usr/share/zsh/vendor-completions/_sengi"
	install -Dm644 "$from/completions/sengi.fish" "$root/usr/share/fish/vendor_completions.d/sengi.fish"
	install -Dm644 -t "$root/lib/systemd/system" "$from/sengi@.service"
	install -Dm644 -t "$root/usr/share/doc/sengi" "$from"/*.md
	cat "$from/LICENSE" "$from/THIRD-PARTY.txt" >"$root/usr/share/doc/sengi/copyright"
	cp -R "$from/docs" "$root/usr/share/doc/sengi"
	mkdir "$root/DEBIAN"
	cat >"$root/DEBIAN/control" <<-END
		Package: sengi
		Version: $version
		Architecture: $2
		Maintainer: The sengi project
		Installed-Size: $(du -sk "$root" | cut -f1)
		Suggests: python3, default-jdk-headless, maven
		Section: database
		Priority: optional
		Description: Hadoop's tools in one binary
		 Runs Pig, Hive, MapReduce and their neighbours' jobs with no cluster.
	END
	dpkg-deb --root-owner-group -Zgzip --build "$root" "$folder/sengi_${version}_$2.deb" >/dev/null
}

for platform; do
	export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0
	name=sengi-$version-$GOOS-$GOARCH
	mkdir -p "$work/$name/completions"
	go build -trimpath -buildvcs=auto -ldflags='-s -w' -o "$work/$name/" ./cmd/sengi
	cp -R README.md CHANGELOG.md LICENSE docs "$work/$name"
	notices >"$work/$name/THIRD-PARTY.txt"
	for shell in bash:bash zsh:zsh fish:fish powershell:ps1; do
		"$sengi" completion "${shell%:*}" >"$work/$name/completions/sengi.${shell#*:}"
	done
	if [[ $GOOS == linux ]]; then
		cp packaging/sengi@.service "$work/$name"
		deb "$work/$name" "$GOARCH"
	fi
	if [[ $GOOS == windows ]]; then
		(cd "$work" && python3 -m zipfile --create "$folder/$name.zip" "$name")
	else
		tar --create --gzip --owner=0 --group=0 --numeric-owner --directory "$work" --file "$folder/$name.tar.gz" "$name"
	fi
done
cd "$folder"
sha256sum sengi[-_]"$version"[-_]* >SHA256SUMS
