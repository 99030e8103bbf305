# shellcheck shell=bash disable=SC2154
# Builds the wheels and the standalone programs, and tests them as a user gets them.

architectures=(x86_64 aarch64)
manylinux=manylinux_2_28
largest_wheel=12000000

sysroot_of() { echo "$root/build-tools/$1/$1-conda-linux-gnu/sysroot"; }

# build_release ARCHITECTURE
build_release() {
  local subdir=${1/x86_64/64} folder=$root/build-release-$1 prefix=$root/build-tools/$1/bin/$1-conda-linux-gnu
  need_toolchain "$1" "gxx_linux-$subdir=15.2.0" "sysroot_linux-$subdir=2.28"
  # The compiler's own specs would write its folder into every binary's search path.
  "$prefix-gcc" -dumpspecs >"$root/build-tools/$1/plain.specs"
  CC=$prefix-gcc CXX=$prefix-g++ LDFLAGS=-specs=$root/build-tools/$1/plain.specs \
    CFLAGS=-ffile-prefix-map=$root/= CXXFLAGS=-ffile-prefix-map=$root/= _PYTHON_HOST_PLATFORM=${manylinux}_$1 \
    pip_wheel "$folder" CMAKE_SYSTEM_NAME=Linux "CMAKE_SYSTEM_PROCESSOR=$1" "CMAKE_STRIP=$prefix-strip"
  local wheel=("$folder"/dist/*.whl)
  "$tools/bin/auditwheel" show "${wheel[0]}" | tr '\n' ' ' |
    grep -qE "consistent with the following platform tag: +\"manylinux_2_(5|12|17|2[0-8])_$1\"" ||
    { "$tools/bin/auditwheel" show "${wheel[0]}" >&2; say "the wheel is not $manylinux"; exit 1; }
  [ "$(wc -c <"${wheel[0]}")" -le "$largest_wheel" ] || { say "the wheel is over $largest_wheel bytes"; exit 1; }
  cmake --build "$folder" -j "$jobs" --target irscope_standalone >&2
  rm -f "$root"/dist/*_"$1".whl
  cp "${wheel[0]}" "$folder/licences.txt" "$root/dist/"
  "$prefix-strip" -o "$root/dist/irscope-linux-$1" "$folder/irscope_standalone"
}

# build_wheels [ARCHITECTURE...]
build_wheels() {
  [ "$(uname -sm)" = "Linux x86_64" ] || { say "the wheels are built on Linux on x86-64"; exit 2; }
  need ccache python3-venv
  build_site
  local architecture
  for architecture in "${@:-${architectures[@]}}"; do build_release "$architecture"; done
  ls -l "$root/dist" >&2
}

# Runs the Python tests in a new environment outside the checkout.
test_x86_64_wheel() {
  local outside wheel=("$root"/dist/*_x86_64.whl)
  outside=$(mktemp -d)
  python3 -m venv "$outside"
  "$outside/bin/pip" install --quiet --disable-pip-version-check -r "$root/scripts/requirements.txt" "${wheel[0]}"
  (cd "$outside" && IRSCOPE_WHEEL=${wheel[0]} IRSCOPE_STANDALONE=$root/dist/irscope-linux-x86_64 \
    bin/pytest --quiet -p no:cacheprovider "$root/python/tests")
  rm -rf "$outside"
}

# Unpacks Debian's Python for aarch64 into build-tools/python-aarch64, without touching the system's packages.
need_aarch64_python() {
  local folder=$root/build-tools/python-aarch64 package
  [ ! -e "$folder/usr/bin/python3" ] || return 0
  mkdir -p "$folder"/apt/{lists/partial,archives/partial}
  touch "$folder/apt/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o "Dir::State=$folder/apt"
    -o "Dir::State::status=$folder/apt/status" -o "Dir::Cache=$folder/apt" -o APT::Sandbox::User=root)
  "${apt[@]}" update || say "some package lists could not be updated"
  "${apt[@]}" install --yes --download-only --no-install-recommends python3 libstdc++6
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
}

test_aarch64() {
  need qemu-user
  local folder=$root/build-release-aarch64 wheel=("$root"/dist/*_aarch64.whl) outside
  QEMU_LD_PREFIX=$(sysroot_of aarch64)
  export QEMU_LD_PREFIX
  cmake -B "$folder" -S "$root" -DIRSCOPE_TESTS=ON -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 >/dev/null
  cmake --build "$folder" -j "$jobs" >&2
  IRSCOPE_SEEDS=20 ctest --test-dir "$folder" -j "$jobs" --output-on-failure --no-tests=error
  python3 -B "$root/scripts/same_answers.py" "$root/dist/irscope-linux-x86_64" "qemu-aarch64 $root/dist/irscope-linux-aarch64"

  need_aarch64_python
  local python=(qemu-aarch64 -L "$root/build-tools/python-aarch64" "$root/build-tools/python-aarch64/usr/bin/python3")
  outside=$(mktemp -d)
  "$tools/bin/pip" install --quiet --disable-pip-version-check --target "$outside" --only-binary :all: \
    --platform "${manylinux}_aarch64" --python-version "$("${python[@]}" --version | cut -d ' ' -f 2)" "${wheel[0]}"
  PYTHONPATH=$outside "${python[@]}" -c "import irscope, platform
assert platform.machine() == 'aarch64'
assert irscope.diff('$root/examples/passes', stage='FuseOps').verdict == 'different'"
  rm -rf "$outside"
  say "the wheel for aarch64 imports and answers"
}

test_wheels() {
  need "${test_packages[@]}"
  need_python_tools
  test_x86_64_wheel
  test_aarch64
}
