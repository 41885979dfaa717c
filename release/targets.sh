# shellcheck shell=bash disable=SC2034 # The scripts that include this use its variables.
# How Cargo builds for each target that is released. All of them are built on Linux.

targets=(
  x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-unknown-linux-musl aarch64-unknown-linux-musl
  x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-gnu
)

# The oldest systems that docs/platforms.md promises.
oldest_glibc=2.17
oldest_macos=12.0

check_target() {
  [[ " ${targets[*]} " == *" $1 "* ]] || fail "TARGET must be one of: ${targets[*]}"
}

# name_archive TARGET: sets `archive` to the name of its file, and `name` to that of the one folder inside.
name_archive() {
  local architecture=${1%%-*}
  case $1 in
  *-linux-gnu) name=ytt-${version:?}-linux-$architecture ;;
  *-linux-musl) name=ytt-$version-linux-$architecture-musl ;;
  *-apple-darwin) name=ytt-$version-macos-$architecture ;;
  *-windows-gnu) name=ytt-$version-windows-$architecture ;;
  esac
  if [[ $1 == *-windows-* ]]; then archive=$name.zip; else archive=$name.tar.gz; fi
}

# use_target TARGET: sets `cross` to the arguments that Cargo needs, besides --target.
use_target() {
  check_target "$1"
  cross=(--target-dir "${out:?}/cross")
  if [ "$1" != "${host:?}" ]; then
    use_cross_rust
    cross+=(-Zbuild-std)
  fi
  case $1 in
  *-windows-gnu) use_debian binutils-mingw-w64-x86-64 ;;
  # A standard library that was built here has no start-up objects of musl, so Zig is left to add its own.
  *-linux-musl) export RUSTFLAGS=-Clink-self-contained=no ;;
  # Apple's SDK may not be used on Linux. These files name the few functions of it that the command calls.
  *-apple-darwin) export RUSTFLAGS="-Lframework=${checkout:?}/release/macos" MACOSX_DEPLOYMENT_TARGET=$oldest_macos ;;
  esac
}

# use_gcc TARGET: links for another architecture with Debian's compiler, which has glibc as a static library.
use_gcc() {
  local architecture=${1%%-*} name=${1//-/_}
  local -A debian=([aarch64]=arm64 [x86_64]=amd64)
  use_debian "gcc-${architecture//_/-}-linux-gnu" "libc6-dev-${debian[$architecture]}-cross"
  export "CARGO_TARGET_${name^^}_LINKER=$architecture-linux-gnu-gcc"
}
