#!/usr/bin/env bash
# Makes a .deb of a finished build whose prefix is /usr, and prints its path. As with Debian's own tools, DEBFULLNAME
# and DEBEMAIL name the maintainer, who is otherwise the user that builds it.
#
#     deb.sh BUILD_FOLDER
set -euo pipefail
umask 022
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$1"
# dpkg-shlibdeps expects the layout of a source package.
tree=$PWD/debian/ramjet
manual=$tree/usr/share/doc/ramjet
libraries=$tree/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)

gather_files() {
    rm -rf debian ramjet_*.deb
    meson install --no-rebuild --quiet --destdir "$tree" >&2
    mkdir -p "$tree/DEBIAN" "$tree/usr/bin" "$manual/docs" "$manual/examples"
    install -m 644 "$root"/*.md "$manual"
    find "$root/docs" -maxdepth 1 -type f -exec install -m 644 -t "$manual/docs" {} +
    find "$root/examples" -maxdepth 1 -type f ! -name meson.build -exec install -m 644 -t "$manual/examples" {} +
    cc -O2 "$root/examples/word_count.c" -I"$tree/usr/include" -L"$libraries" -lramjet -o "$tree/usr/bin/ramjet-demo"
    strip --strip-unneeded "$tree"/usr/bin/* "$libraries/libramjet.so"
    chmod 644 "$libraries/libramjet.so"
}

linked_packages() {
    touch debian/control
    dpkg-shlibdeps -O -xramjet "$tree"/usr/bin/* "$(realpath "$libraries/libramjet.so")" | sed 's/^shlibs:Depends=//'
}

# Debian names a library's package after its soname.
optional_packages() {
    readelf -d "$libraries/libramjet.so" | sed -nE 's/.*Auxiliary library: \[(.*)\.so\.(.*)\]/\L\1\2/p' | paste -sd,
}

describe() {
    local version depends
    version=$(sed -n 's/^Version: //p' "$libraries/pkgconfig/ramjet.pc")
    echo "libramjet ${version%%.*} ramjet (>= $version)" >"$tree/DEBIAN/shlibs"
    echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
    (cd "$tree" && find usr -type f | sort | xargs md5sum) >"$tree/DEBIAN/md5sums"
    depends=$(linked_packages)
    sed '/: $/d' >"$tree/DEBIAN/control" <<END
Package: ramjet
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: $depends
Recommends: $(optional_packages)
Suggests: gcc | c-compiler, pkg-config, libcuda1, libnvrtc13 | libnvrtc12
Section: libdevel
Priority: optional
Description: Thrust's algorithms and iterators for C, on the GPU or the CPU
 Sorts, scans, reductions and more for programs that a plain C compiler builds.
 Each call runs on an NVIDIA GPU, or on all CPU cores where there is none.
 .
 This package has the shared and static libraries, the headers, the manual,
 the examples, and ramjet-demo, which prints the commonest words of a text.
END
}

gather_files
describe
dpkg-deb --root-owner-group --build "$tree" . >&2
realpath ramjet_*.deb
