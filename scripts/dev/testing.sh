# shellcheck shell=bash disable=SC2154
# Runs the tests, the fuzzer and the benchmarks.

# in_browser ARGS...: runs projects of web/playwright.config.ts.
in_browser() {
  if [ -z "${CHROMIUM:-}" ] && ! command -v chromium chromium-browser google-chrome >/dev/null; then
    if grep -qs '^ID=ubuntu' /etc/os-release; then need chromium-browser; else need chromium; fi
  fi
  need_web_tools
  (cd "$root/web" && node_modules/.bin/playwright test "$@")
}

# unit_tests FOLDER: builds in that folder, which is configured, and runs the tests.
unit_tests() {
  cmake --build "$1" -j "$jobs"
  ctest --test-dir "$1" -j "$jobs" --output-on-failure --no-tests=error
}

# python_tests PYTEST_ARGS...: builds the wheel, installs it, and tests that.
python_tests() {
  pip_wheel "$root/build-wheel"
  local wheel=("$root"/build-wheel/dist/*.whl)
  "$tools/bin/pip" install --quiet --disable-pip-version-check --no-deps --force-reinstall "${wheel[0]}"
  (cd "$root" && IRSCOPE_WHEEL=${wheel[0]} "$tools/bin/pytest" --quiet --numprocesses "$jobs" "$@")
}

mutants() {
  need_python_tools
  (cd "$root/bench" && "$tools/bin/python" -B -m mutants "$build/irscope" "$@")
}

sanitized_tests() {
  configure_sanitized
  ASAN_OPTIONS=allow_addr2line=1 IRSCOPE_SEEDS=20 unit_tests "$root/build-sanitize"
}

soak() {
  build_program
  python3 -B "$root/scripts/soak.py" "$build/irscope"
  need_mirror # TSan must see into the HTTP library, which the system's is not built for.
  configure "$root/build-threads" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS=-fsanitize=thread
  cmake --build "$root/build-threads" -j "$jobs" --target irscope
  TSAN_OPTIONS=halt_on_error=1 python3 -B "$root/scripts/soak.py" "$root/build-threads/irscope"
}

site_tests() {
  build_program
  build_site
  if grep -qs '^ID=debian' /etc/os-release; then need firefox-esr; fi
  in_browser --project site "$@"
}

usual_tests() {
  configure "$build" -DIRSCOPE_TESTS=ON
  unit_tests "$build"
  generate --check
  in_browser --project server
  python_tests
  "$tools/bin/python" -B "$root/scripts/check_onnx_shapes.py" "$build/irscope"
  mutants --count 600 --seed 1
  if [ -d "$root/../shared/corpus" ]; then
    python3 -B "$root/scripts/check_corpus.py" "$build/irscope" "$root/../shared"
  else
    say "there is no ../shared/corpus, so real files are not checked"
  fi
  if [ -d "$root/../shared/cases" ]; then
    IRSCOPE_PYTHON=$tools/bin/python "$tools/bin/python" -B "$root/../shared/tools/check-cases" "$build/irscope" \
      --groups "$case_groups" --only "$cases_with_right_answers"
  fi
}

run_tests() {
  need_build_packages
  need "${test_packages[@]}"
  [ "$(mirror)" != none ] || need libgtest-dev libgmock-dev
  case ${1:-} in
    "") usual_tests ;;
    --sanitize) sanitized_tests ;;
    --site) site_tests "${@:2}" ;;
    --wheels) test_wheels ;;
    --soak) soak ;;
    --frameworks)
      need "${library_packages[@]}" # An install from a git URL uses these.
      need mlir-19-tools            # It judges the parts that `extract` cuts from MLIR.
      "$root/scripts/make_frameworks.sh" "$root/build-frameworks"
      IRSCOPE_FRAMEWORKS=$root/build-frameworks python_tests "${@:2}"
      ;;
    *)
      configure "$build" -DIRSCOPE_TESTS=ON
      cmake --build "$build" -j "$jobs" --target "$1_test"
      "$build/$1_test" "${@:2}"
      ;;
  esac
}

# Makes the pairs of graphs once, each in its framework's own Python, and scores the matcher on them.
bench_matching() {
  local pairs=$root/build-pairs maker
  build_program
  cd "$root/bench" || exit
  if [ ! -e "$pairs/complete" ]; then
    "$root/scripts/make_frameworks.sh" "$root/build-frameworks" torch jax paddle relay
    for maker in torch:torch torch:onnx relay:relay jax:xla jax:mlir paddle:paddle; do
      "$root/build-frameworks/${maker%:*}/bin/python" -B -m "matching.make_${maker#*:}" "$pairs" >&2
    done
    touch "$pairs/complete"
  fi
  python3 -B -m matching "$build/irscope" "$pairs" "$@"
}

bench() {
  if [ "${1:-}" = matching ]; then
    bench_matching "${@:2}"
    return
  fi
  need_build_packages
  need "${bench_packages[@]}"
  need_environment build-bench bench/requirements.txt
  configure "$build" -DIRSCOPE_BENCHMARKS=ON
  cmake --build "$build" -j "$jobs" --target irscope read_bench >&2
  local status=0
  [ "$*" = viewer ] ||
    "$root/build-bench/bin/python" -B "$root/bench/run.py" "$build" "$root/../shared/corpus" "$@" || status=$?
  if [ $# = 0 ] || [ "$*" = viewer ]; then
    build_site
    in_browser --project bench --workers 1 --reporter line || status=$?
  fi
  return "$status"
}

fuzz() {
  build_program
  need "clang-$llvm" "libclang-rt-$llvm-dev" python3
  configure "$root/build-fuzz" -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_CXX_COMPILER=clang++-$llvm" -DIRSCOPE_FUZZ=ON
  cmake --build "$root/build-fuzz" -j "$jobs" --target fuzzer
  python3 -B "$root/fuzz/campaign.py" "$build/irscope" "$root/build-fuzz/fuzzer" "$root/build-fuzz/work" "$@"
}
