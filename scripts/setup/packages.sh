#!/usr/bin/env bash
# usage: packages.sh PACKAGE...
# Installs those of the Debian packages that are absent, or says why it cannot.
source "$(dirname "$0")/../lib/common.sh"
source "$root/scripts/lib/system.sh"

missing=()
for package; do is_installed "$package" || missing+=("$package"); done
((${#missing[@]})) || exit 0

give_up() {
  case $(system_family) in
    debian | ubuntu) die "$1. As root, run: apt-get install --no-install-recommends ${missing[*]}" ;;
    *) die "$1. Install what Debian calls ${missing[*]}" ;;
  esac
}

obstacle=$(why_not_install)
[[ -z $obstacle ]] || give_up "$obstacle"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 -o Acquire::Retries=3)
is_root || apt=(sudo "${apt[@]}")

say "installing ${missing[*]}"
# An unrelated source that cannot be reached must not stop the installation.
"${apt[@]}" update >&2 || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 || give_up "apt-get failed"
