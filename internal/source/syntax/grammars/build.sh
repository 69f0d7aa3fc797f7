#!/usr/bin/env bash
# Rebuilds the modules and licences in this folder from the packages in sources.txt. `make grammars` runs it.
# The first argument is a folder to work in. Any others are the only languages to build.
# It needs npm and cargo, and from Debian 12 the packages clang-14, lld-14, libclang-rt-14-dev-wasm32 and wasi-libc.
set -euo pipefail
mkdir -p "$1"
work=$(cd "$1" && pwd)
only=" ${*:2} "
cd "$(dirname "$0")"
rm -f "$work/parse.o"

# fetch REGISTRY PACKAGE VERSION prints the path of the package's archive.
fetch() {
  if [[ $1 == npm ]]; then
    echo "$work/$(npm pack --silent --prefer-offline --pack-destination "$work" "$2@$3")"
  else
    cargo info --quiet "$2@$3" >/dev/null
    find "${CARGO_HOME:-$HOME/.cargo}/registry/cache" -name "$2-$3.crate" | head -n 1
  fi
}

# build LANGUAGE FOLDER links tree-sitter with the grammar in a folder.
# The stack comes first in memory, so that a stack overflow stops the module and overwrites nothing.
build() {
  echo "Building $1"
  local cc=(clang-14 --target=wasm32-wasi --sysroot=/usr -std=c11 -D_DEFAULT_SOURCE -DNDEBUG -mbulk-memory -w)
  if [[ ! -f $work/parse.o ]]; then
    "${cc[@]}" -Os -c -o "$work/parse.o" -I "$work/tree-sitter/src" -I "$work/tree-sitter/include" parse.c
  fi
  # Large grammars turn optimisation off, which would leave much more code to load.
  sed -i '/^#pragma clang optimize off/d' "$2/parser.c"
  (cd "$2" && "${cc[@]}" -Os -c -I . "-Dtree_sitter_$1=grammar" ./*.c)
  "${cc[@]}" -o "$work/$1.wasm" "$work/parse.o" "$2"/*.o \
    -mexec-model=reactor -Wl,--strip-all,--stack-first,-z,stack-size=262144
  gzip -9 -n <"$work/$1.wasm" >"$1.wasm.gz"
}

grep -v '^#' sources.txt | while read -r registry package version sum languages; do
  archive=$(fetch "$registry" "$package" "$version")
  shasum -a 256 --check --quiet <<<"$sum  $archive"
  name=${package##*/}
  rm -rf "${work:?}/$name"
  mkdir -p "$work/$name" "licences/$name"
  tar -xzf "$archive" -C "$work/$name" --strip-components 1
  cp "$work/$name/LICENSE" "licences/$name/"
  for pair in $languages; do
    if [[ $only == "  " || $only == *" ${pair%=*} "* ]]; then
      build "${pair%=*}" "$work/$name/${pair#*=}"
    fi
  done
done
# Each module also holds a part of ICU, and a part of the C library.
cp "$work/tree-sitter/src/unicode/LICENSE" licences/tree-sitter/LICENSE-unicode
mkdir -p licences/wasi-libc
cp /usr/share/doc/wasi-libc/copyright licences/wasi-libc/COPYRIGHT
