#!/usr/bin/env bash
# Usage: try.sh FOLDER VERSION QEMU
# Installs sengi outside the checkout: from FOLDER's archives and .deb, and with `go install` from the checkout's last commit.
# Each copy must then run an example as a user who is not root, has no Java or Python, and has an awkward home.
# It is for Linux on amd64. QEMU runs the arm64 build.
set -euo pipefail
folder=$(cd "$1" && pwd) version=$2 qemu=$3
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
chmod 755 "$work"
(cd "$folder" && sha256sum --check --quiet SHA256SUMS)

mkdir "$work"/{tools,archive,arm64,deb,go}
for tool in bash dirname; do
	ln -s "$(command -v $tool)" "$work/tools"
done
cp "$qemu" "$work/tools/qemu"
for arch in amd64:archive arm64:arm64; do
	tar --extract --strip-components 1 --directory "$work/${arch#*:}" --file "$folder/sengi-$version-linux-${arch%:*}.tar.gz"
done
dpkg-deb --extract "$folder/sengi_${version}_amd64.deb" "$work/deb"

# Git takes the module's address for the checkout's. The libraries come from the cache, and the commit is kept out of it.
module=$(go list -m)
git clone --quiet --bare . "$work/sengi.git"
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/sengi.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	GOPRIVATE=$module GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" GOMODCACHE=$work/modules GOBIN=$work/go \
	go install -trimpath "$module/cmd/sengi@$(git rev-parse HEAD)"

# Usage: try NAME SCRIPT [FOLDER_WITH_SENGI]
try() {
	local home="$work/Zoë Åberg 数据 $1" as=()
	mkdir "$home"
	if ((EUID == 0)); then
		chown nobody "$home"
		as=(setpriv --reuid nobody --regid nogroup --clear-groups)
	fi
	"${as[@]}" env --ignore-environment --chdir "$home" HOME="$home" PATH="${3:+$3:}$work/tools" \
		bash -euc "$2" >"$work/$1.out" 2>"$work/$1.err" || { cat "$work/$1.err"; exit 1; }
	awk -F, -v OFS='\t' 'NR == FNR { device[$1] = $2; next } device[$1] == "mobile" { visits[$2]++; total[$2] += $3 }
		END { for (page in visits) print page, visits[page], total[page] }' "$home"/clickstream/data/{visitors,hits}.csv |
		sort -k3,3nr | sed -n 1,3p >"$work/want"
	[[ -s $work/want ]]
	# Pig and Hive each print the answer.
	diff <(cat "$work/want" "$work/want") <(grep -vx -e Pig: -e Hive: "$work/$1.out")
	echo "ok: $1"
}
job='sengi examples clickstream >&2 && sengi run clickstream/job.sh'
try archive "$job" "$work/archive"
try deb "$job" "$work/deb/usr/bin"
try go-install "$job" "$work/go"
# The kernel cannot start this build, as `sengi run` would have it do.
try arm64 "sengi() { qemu '$work/arm64/sengi' \"\$@\"; }
	sengi examples clickstream >&2 && cd clickstream && sengi pig top_pages.pig && sengi hive -S -f top_pages.hql"
