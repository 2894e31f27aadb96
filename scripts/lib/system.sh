# shellcheck shell=bash
# Which system this is, and what the scripts can install on it. Nothing here changes the system.

# Prints a field of os-release.
os_field() { { cat /etc/os-release 2>/dev/null || true; } | sed -n "s/^$1=//p" | tr -d "\"'"; }

# Prints whose package names apply: debian, ubuntu, fedora, macos or other.
system_family() {
  case "$(uname -s) $(os_field ID) $(os_field ID_LIKE) " in
    "Darwin "*) echo macos ;;
    *" ubuntu "*) echo ubuntu ;;
    *" debian "*) echo debian ;;
    "Linux fedora "*) echo fedora ;;
    *) echo other ;;
  esac
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_root() { [[ $(id -u) == 0 ]]; }

# Prints why packages cannot be installed, or nothing if they can. It may ask for sudo's password.
why_not_install() {
  if [[ $(system_family) != debian && $(system_family) != ubuntu ]] || ! have apt-get; then
    echo "the scripts install only with the apt-get of Debian or Ubuntu"
  elif is_root; then
    return
  elif ! have sudo; then
    echo "installing needs root"
  elif ! sudo -n true 2>/dev/null && ! { [[ -t 0 ]] && sudo -v; }; then
    echo "sudo was not granted"
  fi
}

# Prints the Debian mirror that apt uses, or nothing. Until its first update apt knows only the sources' addresses.
# shellcheck disable=SC2016  # apt expands the field
debian_mirror() {
  {
    [[ -z ${ASHLAR_DEBIAN_MIRROR:-} ]] || echo "$ASHLAR_DEBIAN_MIRROR"
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
    if [[ $(os_field ID) == debian ]]; then
      apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' | sed -nE '/\/debian(.list)?\/$/p'
    fi
  } | sed -n 1p
}

# Prints why packages of Debian unstable cannot be unpacked, or nothing if they can.
why_not_unpack() {
  if ! have apt-get; then
    echo "there is no apt-get"
  elif ! is_installed debian-archive-keyring; then
    echo "there is no debian-archive-keyring to verify it with"
  elif [[ -z $(debian_mirror) ]]; then
    echo "apt knows no Debian mirror, and ASHLAR_DEBIAN_MIRROR is not set"
  fi
}
