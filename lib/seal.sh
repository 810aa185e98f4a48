#!/bin/sh
# Joins archives into one object whose only global symbols are the public ones. In a plain archive, the library's
# internal names would clash with a program's own.
#
#     seal.sh OUTPUT OBJCOPY COMPILER... -Wl,--whole-archive ARCHIVE...
set -eu
output=$1 objcopy=$2
shift 2
"$@" -Wl,--no-whole-archive -r -nostdlib -o "$output"
# The linker merges section groups by name, even a local one.
"$objcopy" --wildcard --keep-global-symbol='rj_*' --remove-section=.group "$output"
