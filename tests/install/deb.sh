#!/usr/bin/env bash
# Installs a .deb with dpkg, runs the demo and removes the package, all in a private root.
#
#     tests/install/deb.sh PACKAGE
package=$(realpath "$1")
# shellcheck source=tests/checks.sh
. "$(dirname "$0")/../checks.sh"
root=$scratch/root
libraries=$root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
export RAMJET_BACKEND=cpu PATH=$PATH:/usr/sbin:/sbin
cd "$scratch" || exit

in_root() {
    dpkg --root="$root" --log=/dev/null --force-not-root --path-include='*' "$@"
}

# The root's database claims these of the machine's packages, with none of their files or scripts.
make_root() {
    rm -rf "$root"
    mkdir -p "$root"/var/lib/dpkg/{info,updates}
    for name; do
        dpkg-query -Wf 'Package: ${Package}\nStatus: ${Status}\nVersion: ${Version}\nArchitecture: ${Architecture}\n' \
            "$name:$(dpkg --print-architecture)"
        printf 'Maintainer: -\nDescription: -\n\n'
        touch "$root/var/lib/dpkg/info/$name.list"
    done >"$root/var/lib/dpkg/status"
}

needs_its_dependencies() {
    make_root libc6
    if in_root --install "$package" 2>errors; then false; fi
    grep 'ramjet depends on libgomp1' errors
}

installs() {
    # shellcheck disable=SC2046 # A list of names.
    make_root $(dpkg-deb --field "$package" Depends | sed 's/([^)]*)//g; s/,//g')
    in_root --install "$package" 2>errors
    if grep . errors; then false; fi
    [[ -z $(in_root --verify ramjet) ]]
}

# libc-bin's answer to the trigger is to run ldconfig.
tells_the_loader() {
    grep -x 'activate-noawait ldconfig' "$root/var/lib/dpkg/info/ramjet.triggers"
    ldconfig -nNXv "$libraries" | grep 'libramjet.so.0 -> '
}

counts_words() {
    echo 'to be or not to be' | LD_LIBRARY_PATH=$libraries "$1" | grep -x '6 words, 4 different'
}

builds_the_demo_from_its_source() {
    local options
    options=$(PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs ramjet)
    # shellcheck disable=SC2086 # A list of options.
    cc "$root/usr/share/doc/ramjet/examples/word_count.c" $options -o demo
    counts_words ./demo
}

has_no_search_paths() {
    readelf -d "$root"/usr/bin/* "$libraries/libramjet.so" >tags
    if grep -E 'RPATH|RUNPATH' tags; then false; fi
}

recommends_its_optional_library() {
    local library
    library=$(LD_LIBRARY_PATH=$libraries ldd "$root/usr/bin/ramjet-demo" | awk '/libZydis/ { print $1 }')
    [[ $(dpkg-deb --field "$package" Recommends) == "$([[ -z $library ]] || dpkg-query -S "*/$library" | cut -d: -f1)" ]]
}

leaves_nothing() {
    in_root --remove ramjet
    [[ ! -e $root/usr && -z $(find "$root" -name '*ramjet*') ]]
}

check needs_its_dependencies
check installs
check tells_the_loader
check counts_words "$root/usr/bin/ramjet-demo"
check env LD_LIBRARY_PATH="$libraries" "$root/usr/bin/ramjet-info"
check builds_the_demo_from_its_source
check has_no_search_paths
check recommends_its_optional_library
check leaves_nothing
tally
