# shellcheck shell=bash
# The system packages that each kind of build needs, and how to get them. Sourced by build.sh and by CI.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_missing DEBIAN_PACKAGE...
install_missing() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '<${db:Status-Status}>' "$package" 2>/dev/null) == *'<installed>'* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# unpack_sodium PROCESSOR DEBIAN_ARCHITECTURE: puts libsodium where cross_linux.cmake looks. Installing it would bring
# in that architecture's libc6, which apt refuses whenever its version differs from this machine's.
unpack_sodium() {
  local root=$PWD/build/libraries/$1
  [ ! -d "$root/usr" ] || return 0
  echo "Unpacking libsodium-dev for $2 into $root" >&2
  local apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$root/apt" -o Dir::Cache="$root/apt")
  mkdir -p "$root/apt/partial"
  "${apt[@]}" update
  (cd "$root/apt" && "${apt[@]}" download libsodium-dev && dpkg-deb --extract libsodium-dev_*.deb "$root")
  rm -r "$root/apt"
}

# provide PURPOSE...: installs what is missing on Debian and its relatives, and names it elsewhere.
provide() {
  local purpose debian=() elsewhere=() foreign=()
  for purpose in "$@"; do
    case $purpose in
      native)
        debian+=(g++ libsodium-dev libboost-context-dev)
        elsewhere+=("GCC 12 or later" "libsodium and Boost.Context with their static libraries") ;;
      build)
        debian+=(cmake ninja-build python3 libasio-dev libtomlplusplus-dev libcli11-dev nlohmann-json3-dev)
        elsewhere+=("CMake 3.25 or later" Ninja "Python 3.9 or later" "standalone Asio" toml++ CLI11 nlohmann-json) ;;
      test)
        debian+=(libgtest-dev make pkgconf)
        elsewhere+=(GoogleTest make pkg-config) ;;
      browser)
        debian+=(chromium)
        elsewhere+=("Chromium, for the tests of --report's page") ;;
      mingw64)
        debian+=(g++-mingw-w64-x86-64-posix)
        elsewhere+=("MinGW-w64 GCC with POSIX threads") ;;
      s390x)
        debian+=(g++-s390x-linux-gnu)
        foreign=(s390x s390x)
        elsewhere+=(s390x-linux-gnu-g++ "a static libsodium for s390x") ;;
      aarch64)
        debian+=(g++-aarch64-linux-gnu)
        foreign=(aarch64 arm64)
        elsewhere+=(aarch64-linux-gnu-g++ "a static libsodium for AArch64") ;;
    esac
  done
  if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    install_missing "${debian[@]}"
    [ ${#foreign[@]} = 0 ] || unpack_sodium "${foreign[@]}"
  else
    echo "Packages are installed automatically only on Debian and its relatives. This build needs:" >&2
    printf '  %s\n' "${elsewhere[@]}" >&2
    echo "Debian calls them: ${debian[*]}" >&2
  fi
}
