#!/usr/bin/env bash
# Gets Ramjet in each way that docs/installing.md gives, outside the checkout, and builds a program with it.
# The CMake and Meson files of that program are the page's own.
#
#     tests/install/run.sh BUILD_FOLDER
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
. "$root/tests/checks.sh"
cd "$scratch" || exit
cp "$root/tests/install/program.c" .
prefix=$scratch/prefix
export RAMJET_BACKEND=cpu RAMJET_CACHE_DIR='' PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# Prints the page's block in a language.
sample() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$root/docs/installing.md"
}

works() {
    [[ $("$@") == '1 3 6' ]]
}

is_static() {
    if readelf -d "$1" | grep libramjet; then false; fi
}

make_repository() {
    copy_sources "$root" repository
    git -C repository init -q
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm Test
}

# Afterwards the sources and the build are gone.
installs_from_a_tarball() {
    meson setup dist repository -Ddevelopment=false -Darchitectures=
    meson dist -C dist --no-tests
    tar -xf dist/meson-dist/ramjet-*.tar.xz
    meson setup tarball ramjet-* -Ddevelopment=false -Darchitectures= -Doptimization=0 --prefix="$prefix" --libdir=lib
    meson install -C tarball
    rm -rf dist tarball ramjet-*
}

has_a_soname() {
    readelf -d "$prefix/lib/libramjet.so" | grep -F 'soname: [libramjet.so.0]'
    [[ -e $prefix/lib/libramjet.so.0 ]]
}

# Takes nm's arguments.
exported_names() {
    nm --defined-only -P "$@" | awk 'NF > 1 { print $1 }' | sort
}

# Takes headers, and options for the preprocessor.
declared_names() {
    cc -E -P -w "$@" | tr -d '\n' | tr ';' '\n' | grep 'visibility("default")' | grep -oP '\brj_\w+(?=\()' | sort -u
}

# Beside those it exports the table of steps for libramjet-mpi.
exports_what_the_headers_declare() {
    local headers
    mapfile -t headers < <(find "$prefix/include/ramjet" -name '*.h' ! -name mpi.h)
    diff <(exported_names "$@" | grep -vx rj_partial_steps_) <(declared_names "${headers[@]}")
}

# The way of linking, which names the program too; and for the archive, options for the compiler.
# shellcheck disable=SC2046 # Lists of options.
links() {
    case $1 in
    shared) cc program.c $(pkg-config --cflags --libs ramjet) -Wl,-rpath,"$prefix/lib" -o "$1" ;;
    archive) cc "${@:2}" program.c $(pkg-config --static --cflags --libs ramjet | sed 's/-lramjet/-l:libramjet.a/') -o "$1" ;;
    alone) cc -static program.c $(pkg-config --static --cflags --libs ramjet) -o "$1" ;;
    esac
    [[ $1 == shared ]] || is_static "$1"
    works "./$1"
}

on_the_standin() {
    RAMJET_BACKEND=cuda LD_LIBRARY_PATH=$build/tests/standin "$@" | tr '\n' ' '
}

compiles_kernels() {
    [[ $(on_the_standin "./$1") == 'compiled 1 3 6 ' ]]
}

# The decoder of machine code is on no link line.
the_archive_runs_plain_functions() {
    links archive -DPLAIN
    compiles_kernels archive
}

the_archive_has_the_table() {
    # shellcheck disable=SC2046 # A list of options.
    cc program.c -I"$root/include" "$build/lib/libramjet.a" $(pkg-config --static --libs ramjet) -Wl,--as-needed -o table
    is_static table
    [[ $(on_the_standin ./table) == 'precompiled compiled 1 3 6 ' ]]
}

# Takes a sed script for the page's CMakeLists.txt.
cmake_finds() {
    mkdir -p cmake
    cp program.c cmake
    sample cmake | sed "$1" >cmake/CMakeLists.txt
    cmake -S cmake -B cmake/build -G Ninja -U ramjet_DIR -DCMAKE_PREFIX_PATH="$scratch/moved"
}

cmake_links() {
    cmake_finds "s/ramjet::ramjet/$1/"
    cmake --build cmake/build
    if [[ $1 == ramjet::static ]]; then is_static cmake/build/program; else ldd cmake/build/program | grep /moved/; fi
    works cmake/build/program
}

cmake_takes_version() {
    cmake_finds "s/find_package(.*/find_package(ramjet $1 REQUIRED)/"
}

cmake_refuses_version() {
    if cmake_takes_version "$1" 2>refusal; then false; fi
    grep 'considered but not accepted' refusal
}

is_a_subproject() {
    mkdir -p parent/subprojects
    cp program.c parent
    sample meson >parent/meson.build
    sample ini | sed "s|^url = .*|url = file://$scratch/repository|" >parent/subprojects/ramjet.wrap
    meson setup parent/build parent --force-fallback-for=ramjet -Dramjet:architectures=
    ninja -C parent/build
    works parent/build/program
    if grep -E 'ramjet/(tests|examples|benchmarks)/' parent/build/build.ninja; then false; fi
}

is_a_static_subproject() {
    meson configure parent/build -Dramjet:default_library=static
    ninja -C parent/build
    is_static parent/build/program
    works parent/build/program
}

links_no_mpi() {
    if readelf -d "$prefix/lib/libramjet.so" | grep -i 'NEEDED.*mpi'; then false; fi
}

exports_what_the_mpi_header_declares() {
    # shellcheck disable=SC2046 # A list of options.
    diff <(exported_names "$@") \
        <(declared_names $(pkg-config --cflags ramjet-mpi) "$prefix/include/ramjet/mpi.h" | grep '^rj_mpi_')
}

works_on_two_ranks() {
    "$root/tests/mpi/launch.sh" mpiexec 2 "$1" | grep '^The largest [0-9]* of'
}

# A plain compiler will do, since pkg-config brings MPI's options.
# shellcheck disable=SC2046 # Lists of options.
links_with_mpi() {
    local example=$root/examples/mpi_scan_sort.c
    case $1 in
    shared) cc "$example" $(pkg-config --cflags --libs ramjet-mpi) -Wl,-rpath,"$prefix/lib" -o "mpi_$1" ;;
    archive) cc "$example" $(pkg-config --cflags --libs ramjet-mpi | sed -E 's/-l(ramjet[-a-z]*)/-l:lib\1.a/g') \
        $(pkg-config --static --libs ramjet | sed 's/-lramjet//') -o "mpi_$1" ;;
    esac
    [[ $1 == shared ]] || is_static "mpi_$1"
    works_on_two_ranks "./mpi_$1"
}

cmake_links_with_mpi() {
    cmake_finds "s/REQUIRED/& COMPONENTS mpi/; s/ramjet::ramjet/ramjet::mpi/; s|program\.c|$root/examples/mpi_scan_sort.c|"
    cmake --build cmake/build
    works_on_two_ranks cmake/build/program
}

the_info_program_finds_its_library() {
    env -u LD_LIBRARY_PATH moved/bin/ramjet-info | grep '^precompiled: nothing$'
}

check make_repository
check installs_from_a_tarball
check has_a_soname
check exports_what_the_headers_declare -D "$prefix/lib/libramjet.so"
check exports_what_the_headers_declare -g "$prefix/lib/libramjet.a"
check exports_what_the_headers_declare -D "$build/lib/libramjet.so"
check exports_what_the_headers_declare -g "$build/lib/libramjet.a"
for program in shared archive alone; do check links $program; done

check links_no_mpi
if command -v mpicc >/dev/null; then
    check exports_what_the_mpi_header_declares -D "$prefix/lib/libramjet-mpi.so"
    check exports_what_the_mpi_header_declares -g "$prefix/lib/libramjet-mpi.a"
    for program in shared archive; do check links_with_mpi $program; done
else
    skip 'libramjet-mpi: there is no MPI'
fi

if [[ -d $build/tests/standin ]]; then
    for program in shared archive; do check compiles_kernels $program; done
    if "$prefix/bin/ramjet-info" | grep -q '^plain functions.*yes'; then
        check the_archive_runs_plain_functions
    else
        skip 'plain functions on the GPU: the build cannot translate them'
    fi
else
    skip 'the GPU backend: there is no stand-in'
fi
if [[ -d $build/tests/standin ]] && compgen -G "$build/lib/cuda/table/*.cubin" >/dev/null; then
    check the_archive_has_the_table
else
    skip 'the precompiled table: the build has none'
fi

mv "$prefix" moved
check the_info_program_finds_its_library
for target in ramjet::ramjet ramjet::static; do check cmake_links $target; done
if command -v mpicc >/dev/null; then check cmake_links_with_mpi; fi
version=$(sed -n 's/^Version: //p' moved/lib/pkgconfig/ramjet.pc)
for wanted in '' "$version EXACT" 0...99; do check cmake_takes_version "$wanted"; done
for wanted in 99 "$version.1" "0...<$version"; do check cmake_refuses_version "$wanted"; done

check is_a_subproject
check is_a_static_subproject
tally
