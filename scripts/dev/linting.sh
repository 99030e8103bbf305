# shellcheck shell=bash disable=SC2154
# Checks the format and the style of all code.

# unit NAME FIND_ARGS...: one file that includes those sources.
unit() {
  local name=$1
  shift
  find "$@" ! -path 'src/browser/*' ! -name '*_browser.cc' | sort | sed "s|.*|#include \"$root/&\"|" >"build-lint/$name.cc"
}

# Most of clang-tidy's time goes to library headers, so it gets the sources as three large files. It uses the
# system's headers, which shows that the code compiles with those too.
tidy() {
  local flags readers='src/(platform|base|codec|ir|ops|formats|layout|query|diff)/.*'
  read -ra flags <<<"$(pkg-config --cflags cairo freetype2 cpp-httplib | sed 's/-I/-isystem /g')"
  unit upper src fuzz -regextype posix-extended -name '*.cc' ! -name '*_test.cc' ! -regex "$readers"
  unit lower src -regextype posix-extended -name '*.cc' ! -name '*_test.cc' -regex "$readers"
  unit tests src bench -name '*_test.cc' -o -name '*_bench.cc'
  # Clang 19 objects to a deprecation in GCC 12's own stable_sort.
  printf '%s\n' build-lint/{upper,lower,tests}.cc |
    xargs -P 3 -I {} "clang-tidy-$llvm" --quiet --config-file=.clang-tidy {} -- -std=c++20 -I"$root/src" "${flags[@]}" \
      -DIRSCOPE_ROOT='"."' -DIRSCOPE_VERSION='"0"' -DNDEBUG -Wall -Wextra -Wno-missing-field-initializers \
      -Wno-deprecated-declarations -fno-caret-diagnostics
}

# Only src/platform may know the operating system, or that the code runs in a browser.
check_portability() {
  local pattern='#include <(sys/|arpa/|unistd|fcntl|dlfcn|malloc|spawn|sched|iconv|pthread|csignal)|long double|/proc/|__(linux|APPLE|GLIBC|EMSCRIPTEN)__'
  if grep -rnE "$pattern" src --exclude-dir=platform --exclude='*_test.cc'; then
    say "these lines belong in src/platform"
    return 1
  fi
}

lint() {
  need "${library_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
  cd "$root" || exit
  local sources python=(bench examples fixtures fuzz python scripts)
  mkdir -p build-lint
  need_python_tools
  need_web_tools
  mapfile -t sources < <(find src bench fuzz -name '*.cc' -o -name '*.h')
  if [ "${1:-}" = --fix ]; then
    "clang-format-$llvm" -i "${sources[@]}"
    "$tools/bin/ruff" format "${python[@]}"
    (cd web && node_modules/.bin/biome check --write)
  fi
  "clang-format-$llvm" --dry-run --Werror "${sources[@]}"
  "$tools/bin/ruff" format --check "${python[@]}"
  "$tools/bin/ruff" check "${python[@]}"
  "$tools/bin/mypy" bench examples fuzz scripts python/irscope
  find fixtures -name "make*.py" -print0 | xargs -0 -n 1 "$tools/bin/mypy" # They share a module name.
  (cd web && node_modules/.bin/biome ci --error-on-warnings && node_modules/.bin/tsc)
  shellcheck --external-sources dev .ci/run scripts/*.sh scripts/dev/*.sh
  check_portability
  tidy
  say "lint is clean"
}
