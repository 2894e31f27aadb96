#!/usr/bin/env bash
# usage: unpack.sh STATE DESTINATION [PACKAGE...]
# Unpacks packages of Debian unstable into DESTINATION, without root and without touching the system's apt.
# STATE is a scratch folder, in which later calls find the package lists again. With no package, it fetches only those.
source "$(dirname "$0")/../lib/common.sh"
source "$root/scripts/lib/system.sh"
state=$(absolute "$1") destination=$(absolute "$2")
shift 2

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
     -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache"
     -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Acquire::Retries=3)

if [[ ! -f $state/sources.list ]]; then
  obstacle=$(why_not_unpack)
  [[ -z $obstacle ]] || die "cannot fetch from Debian unstable: $obstacle"
  mkdir -p "$state"/{parts,lists/partial,cache/archives/partial}
  touch "$state/status"
  echo "deb [signed-by=$keyring] $(debian_mirror) sid main" >"$state/sources.list"
  "${apt[@]}" --error-on=any update >&2
fi
(($#)) || exit 0

mkdir -p "$state/debs" "$destination"
cd "$state/debs"
"${apt[@]}" download "$@" >&2
for package; do dpkg-deb -x "$package"_*.deb "$destination"; done
