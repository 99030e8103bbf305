# shellcheck shell=bash disable=SC2154
# Builds the program and the site.

# configure FOLDER CMAKE_ARGS...: quiet unless it fails.
configure() {
  local folder=$1 log
  shift
  [ -f "$folder/CMakeCache.txt" ] || set -- -G Ninja "$@"
  if command -v ccache >/dev/null; then set -- -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache "$@"; fi
  log=$(cmake -S "$root" -B "$folder" "-DIRSCOPE_MIRROR=$(mirror)" \
    "-DIRSCOPE_WERROR=${IRSCOPE_WERROR:-OFF}" "$@" 2>&1) ||
    { echo "$log" >&2; exit 2; }
}

# The build speaks on standard error, so that `./dev run ... --json` can be piped.
build_program() {
  need_build_packages
  if ! grep -qsxF "IRSCOPE_MIRROR:STRING=$(mirror)" "$build/CMakeCache.txt" || [ ! -f "$build/cmake_install.cmake" ]; then
    say "the first build takes a few minutes"
    configure "$build"
  fi
  if [ -x "$build/irscope" ] && [ ! -t 2 ]; then
    local log
    log=$(cmake --build "$build" -j "$jobs" --target irscope 2>&1) || { echo "$log" >&2; exit 2; }
  else
    cmake --build "$build" -j "$jobs" --target irscope >&2 || exit 2
  fi
}

# Clang and libc++ are what a Mac has, so this build keeps the code portable too.
configure_sanitized() {
  need_mirror
  need "${build_packages[@]}" "${test_packages[@]}" \
    "clang-$llvm" "libclang-rt-$llvm-dev" "libc++-$llvm-dev" "libc++abi-$llvm-dev" "lld-$llvm"
  # The pinned libraries in C are not checked, so they keep the usual compiler, whose objects ccache has.
  # Calling out for each check of an address compiles sooner than having it inline.
  configure "$root/build-sanitize" -DCMAKE_BUILD_TYPE=Debug -DIRSCOPE_TESTS=ON -DIRSCOPE_SANITIZE=ON \
    "-DCMAKE_CXX_COMPILER=clang++-$llvm" -DCMAKE_CXX_COMPILER_LAUNCHER= \
    "-DCMAKE_CXX_FLAGS=-stdlib=libc++ -fsanitize-address-outline-instrumentation -fuse-ld=lld-$llvm -Qunused-arguments"
}

# build_sanitized NINJA_ARGS...: Ninja takes the shell's place, so that a signal stops the build.
build_sanitized() {
  configure_sanitized
  exec ninja -C "$root/build-sanitize" -j "$jobs" "$@"
}

# The program looks for the page among its resources, to write reports with.
build_site() {
  need "${build_packages[@]}" python3
  need_mirror
  need_toolchain emscripten emscripten=4.0.9
  local path=$root/build-tools/emscripten/bin:$PATH emscripten
  emscripten=$(PATH=$path em-config EMSCRIPTEN_ROOT)
  PATH=$path configure "$root/build-site" -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_{C,CXX}_COMPILER_LAUNCHER= \
    "-DCMAKE_TOOLCHAIN_FILE=$emscripten/cmake/Modules/Platform/Emscripten.cmake"
  PATH=$path cmake --build "$root/build-site" -j "$jobs" --target engine >&2
  python3 -B "$root/scripts/make_site.py" "$root/build-site" "$root/dist/site"
  mkdir -p "$build/resources"
  cp "$root/dist/site/index.html" "$page"
}

# pip_wheel FOLDER CMAKE_DEFINITION...: builds in that folder, and leaves the wheel in its dist/.
pip_wheel() {
  local folder=$1
  shift
  need_python_tools
  rm -rf "$folder/dist"
  set -- "$@" "IRSCOPE_MIRROR=$(mirror)" "IRSCOPE_WERROR=${IRSCOPE_WERROR:-OFF}"
  if [ -f "$page" ]; then set -- "$@" "IRSCOPE_SITE=$page"; fi
  if command -v ccache >/dev/null; then set -- "$@" CMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache; fi
  CC=${CC:-cc} CXX=${CXX:-c++} PATH=$tools/bin:$PATH \
    "$tools/bin/pip" wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation \
    --wheel-dir "$folder/dist" "--config-settings=build-dir=$folder" "${@/#/--config-settings=cmake.define.}" "$root"
}

generate() {
  build_program
  need_python_tools
  need_web_tools
  (cd "$root/scripts" && "$tools/bin/python" -B -m generator "$build/irscope" "$@")
}
