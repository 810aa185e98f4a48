#!/usr/bin/env bash
# Runs every `sh` block in the project's pages, in a copy of the tree. The functions below keep what the commands
# install within that copy, and cut the long ones down to a part: other stages of CI run those in full.
#
#     tests/docs/doc_commands.sh BUILD_FOLDER PACKAGE_BUILD_FOLDER
root=$(realpath "$(dirname "$0")/../..")
. "$root/tests/checks.sh"
build=$(realpath "$1") package_build=$(realpath -m "$2")
libraries=$scratch/root/usr/local/lib
export DESTDIR=$scratch/root RAMJET_CACHE_DIR=$scratch/cache LD_LIBRARY_PATH=$libraries
export PATH=$DESTDIR/usr/local/bin:$DESTDIR/usr/bin:$PATH

# Bash lets a function take the place of a path.
./dev() {
    local folder=$build
    case $1 in
    test) if [[ $* == *--slow* ]]; then set -- "$@" loops; else set -- "$@" misuse; fi ;;
    bench)
        # Its options stay, and one short row takes the place of those that it names. A sweep is cut short.
        # shellcheck disable=SC2046 # A list of options.
        case $* in
        *--mpi*) set -- bench --mpi -k ;;
        *--sweep*) set -- bench --sweep -m 1 -n 2 "${@:3}" ;;
        *) set -- bench $(grep -oE -- ' (--[a-z]+|-[rc] [^ ]+)' <<<"$*") 'scan, 1,000 ' ;;
        esac
        ;;
    package) folder=$package_build ;;
    demo | build | help) ;;
    *) echo "tests/docs/doc_commands.sh has no rule for ./dev $1" && return 1 ;;
    esac
    RAMJET_BUILD=$folder env -u DESTDIR -u LD_LIBRARY_PATH "$root/dev" "$@"
}

meson() {
    local more=()
    [[ $1 != setup ]] || more=(-Darchitectures= -Doptimization=0 --libdir=lib)
    command meson "$@" "${more[@]}"
}

mpiexec() {
    "$root/tests/mpi/launch.sh" mpiexec "${@:2}"
}

pkg-config() {
    PKG_CONFIG_SYSROOT_DIR=$DESTDIR PKG_CONFIG_PATH=$libraries/pkgconfig command pkg-config "$@"
}

sudo() {
    case "$1 ${2:-}" in
    'apt-get install') apt-get install --simulate "$3" && dpkg-deb --extract "$3" "$DESTDIR" ;;
    'meson install') "$@" ;;
    'ldconfig ') /sbin/ldconfig -n "$libraries" ;;
    *) echo "tests/docs/doc_commands.sh has no rule for sudo $*" && return 1 ;;
    esac
}

# The block's place, as PAGE:LINE.
runs_block() {
    set -o pipefail
    eval "$(sed -n "$((${1#*:} + 1)),\$p" "${1%:*}" | sed '/^```/,$d')"
}

copy_sources "$root" "$scratch/tree"
cd "$scratch/tree" || exit
ln -s "$build" build
cp tests/install/program.c .
mapfile -t places < <(grep -n '^```sh$' README.md CONTRIBUTING.md docs/*.md | cut -d: -f1,2)
for place in "${places[@]}"; do check runs_block "$place"; done
tally
