#!/usr/bin/env bash
# usage: packages.sh PACKAGE...
# Installs those of the Debian packages that are absent, or says how to.
source "$(dirname "$0")/../lib/common.sh"

missing=()
for package; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

give_up() {
  say "missing: ${missing[*]} ($1)"
  say "on Debian, run as root: apt-get install --no-install-recommends ${missing[*]}"
  die "elsewhere, load or install the equivalents and name them in CMAKE_PREFIX_PATH; see docs/building.md"
}

have apt-get || give_up "there is no apt-get"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 -o Acquire::Retries=3)
if ((EUID != 0)); then
  have sudo || give_up "installing needs root"
  sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; } || give_up "sudo was not granted"
  apt=(sudo "${apt[@]}")
fi

say "installing ${missing[*]}"
# An unrelated source that cannot be reached must not stop the installation.
"${apt[@]}" update >&2 || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 || give_up "apt-get failed"
