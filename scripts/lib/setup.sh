# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Shared between checkouts, and safe to delete.
dev_cache=${XDG_CACHE_HOME:-$HOME/.cache}/plumbcl-dev

step() { printf '==> [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"; }

die() {
  printf '%s\n' "$@" >&2
  exit 2
}

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

# The packages of the given groups in packages.txt, one a line.
packages_of() {
  awk -v groups=" $* " 'index(groups, " " $1 " ") && NF { for (i = 2; i <= NF; ++i) print $i }' scripts/packages.txt
}

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

# Installs what is missing of the given groups. Other systems name their packages differently, so there it only tells,
# and CMake stops at the first that is really absent.
install_packages() {
  local package missing=() as_root=()
  for package in $(packages_of "$@"); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ! is_debian_12; then
    step "This is not Debian 12, so nothing is installed for you. You need your system's equivalent of:"
    printf '%s\n' "${missing[*]}" | fold --spaces | sed 's/^/    /'
    return 0
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "Packages are missing and there is no sudo. As root, run:" \
      "    apt-get update && apt-get install ${missing[*]}"
    as_root=(sudo)
  fi

  step "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update --quiet || step "Some package lists could not be updated; going on with the others"
  apt-cache show clang-22 >/dev/null 2>&1 ||
    die "apt does not know clang-22. It is in bookworm-security: add that suite to your sources and run this again."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --quiet --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# conda_environment PACKAGE prints a folder in which conda-forge's package is installed, and fails if it cannot be.
conda_environment() {
  local manager folder=$dev_cache/${1%%=*}
  mkdir -p "$dev_cache"
  (
    flock 9
    [[ -e $folder/complete ]] && exit
    manager=$(type -P micromamba mamba conda | head -n 1)
    [[ $manager ]] || exit
    step "Installing $1 into $folder"
    rm -rf "$folder"
    "$manager" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$1" &&
      touch "$folder/complete"
  ) 9>"$folder.lock" >&2 && echo "$folder"
}

# Debian 12's SPIR-V translator is too old. The driver looks beside itself first, and works without one.
install_translator() {
  local program folder
  program=$(type -P llvm-spirv-{22,21,20,19} | head -n 1) || true
  if [[ ! $program ]] && folder=$(conda_environment llvm-spirv-19); then program=$folder/bin/llvm-spirv-19; fi
  if [[ $program ]]; then
    mkdir -p build/lib/plumbcl
    ln -sfn "$program" build/lib/plumbcl/llvm-spirv
  else
    step "No SPIR-V translator could be installed; that takes micromamba, mamba or conda. See: build/bin/plumbcl doctor"
  fi
}

# For tests and the benchmark only. Makes build/dpcpp the folder of Intel's SYCL compiler.
install_dpcpp() {
  local folder
  folder=$(conda_environment dpcpp_linux-64=2025.3) && mkdir -p build && ln -sfn "$folder" build/dpcpp
}

# configure FOLDER [CMAKE ARGUMENTS]. A folder that is already configured keeps its generator.
configure() {
  local folder=$1
  shift
  command -v cmake >/dev/null || die "CMake 3.25 or newer is needed."
  step "Configuring $folder/"
  CMAKE_GENERATOR=Ninja cmake -S . -B "$folder" --log-level=WARNING "$@"
}

# Builds the driver and the given targets, installing nothing that only the tests need.
build_driver_and() {
  install_packages build
  install_translator
  if [[ -e build/CMakeCache.txt ]]; then configure build; else configure build -DBUILD_TESTING=OFF; fi
  step "Building"
  cmake --build build --target plumbcl_driver plumbcl_helper "$@"
}

# Makes build/venv a Python environment that holds requirements.txt.
install_python_packages() {
  local venv
  venv=$dev_cache/venv-$({ python3 -VV && cat scripts/requirements.txt; } | sha256sum | cut -c1-16)
  mkdir -p "$dev_cache" build
  (
    flock 9
    [[ -e $venv/complete ]] && exit
    step "Installing Python packages into $venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
    touch "$venv/complete"
  ) 9>"$venv.lock"
  ln -sfn "$venv" build/venv
}

# For tests only. Makes build/khronos-loader a folder that holds the Khronos ICD loader, which neither Debian nor
# conda-forge has for Linux. Intel's wheels have a build of it, and the libraries of the compiler that made it.
install_khronos_loader() {
  local version=2026.2.1
  local folder=$dev_cache/khronos-loader-$version
  (
    flock 9
    [[ -e $folder/complete ]] && exit
    step "Installing the Khronos loader into $folder"
    trap 'rm -f "$folder"/*.whl' EXIT
    build/venv/bin/pip download --quiet --disable-pip-version-check --no-deps --dest "$folder" \
      {intel-opencl-rt,intel-cmplr-lib-rt}==$version &&
      unzip -qoj "$folder"/intel_opencl_rt*.whl '*/libOpenCL.so.1' -d "$folder" &&
      unzip -qoj "$folder"/intel_cmplr*.whl '*/lib'{imf.so,intlc.so.5,irng.so,svml.so} -d "$folder" &&
      touch "$folder/complete"
  ) 9>"$folder.lock" && ln -sfn "$folder" build/khronos-loader
}

# Makes build/jars a folder that holds the Java clients.
install_java_packages() {
  local jars project=tests/clients/java/pom.xml
  jars=$dev_cache/jars-$(sha256sum <$project | cut -c1-16)
  mkdir -p "$dev_cache" build
  (
    flock 9
    [[ -e $jars/complete ]] && exit
    step "Installing Java packages into $jars"
    mvn --batch-mode --quiet --file $project dependency:copy-dependencies -DoutputDirectory="$jars"
    touch "$jars/complete"
  ) 9>"$jars.lock"
  ln -sfn "$jars" build/jars
}
