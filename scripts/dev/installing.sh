# shellcheck shell=bash disable=SC2154
# Installs what the other parts of ./dev need.

has_package() { dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'; }

# Installs those of the Debian packages that are missing. Elsewhere it can only name them.
need() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    [ -x "$build/irscope" ] || say "this is not Debian or Ubuntu; install the equivalents of: $*"
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    has_package "$package" || { [ "$package" = pkg-config ] && has_package pkgconf; } || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || { say "as root, run: apt-get install ${missing[*]}"; exit 2; }
    as_root=(sudo)
  fi
  say "installing${as_root[*]:+ with sudo}: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >&2
}

# The viewer's linter, type checker and browser driver.
need_web_tools() {
  command -v npm >/dev/null || need nodejs npm
  cmp -s "$root/web/package-lock.json" "$root/web/node_modules/installed.json" && return
  say "installing into web/node_modules: Biome, TypeScript and Playwright"
  (cd "$root/web" && npm ci --no-audit --no-fund --ignore-scripts >&2)
  cp "$root/web/package-lock.json" "$root/web/node_modules/installed.json"
}

# need_environment FOLDER LIST: a virtual environment with what the list names.
need_environment() {
  cmp -s "$root/$2" "$root/$1/installed.txt" && return
  say "installing into $1: what $2 lists"
  python3 -m venv "$root/$1"
  "$root/$1/bin/pip" install --quiet --disable-pip-version-check -r "$root/$2"
  cp "$root/$2" "$root/$1/installed.txt"
}

need_python_tools() { need_environment build-python scripts/requirements.txt; }

# need_toolchain NAME PACKAGE...: compilers from conda-forge, in build-tools/NAME.
need_toolchain() {
  local folder=$root/build-tools/$1
  shift
  [ "$(cat "$folder/installed.txt" 2>/dev/null)" != "$*" ] || return 0
  command -v micromamba >/dev/null || { say "this needs micromamba, to install $* from conda-forge"; exit 2; }
  say "installing into ${folder#"$root"/}: $*"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2
  echo "$*" >"$folder/installed.txt"
}

# Prints the mirror of Debian that the pinned libraries come from: IRSCOPE_MIRROR, or the one that apt uses.
# "none" stands for the system's own libraries.
mirror() {
  local found=${IRSCOPE_MIRROR:-}
  if [ -z "$found" ] && grep -qs '^ID=debian' /etc/os-release; then
    # shellcheck disable=SC2016
    found=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 -E '^https?:.*/debian/?$' || true)
  fi
  found=${found:-none}
  echo "${found%/}"
}

need_mirror() {
  [ "$(mirror)" != none ] || { say "this needs the pinned libraries; name a mirror of Debian in IRSCOPE_MIRROR"; exit 2; }
}

need_build_packages() {
  need "${build_packages[@]}"
  [ "$(mirror)" != none ] || need "${library_packages[@]}"
}
