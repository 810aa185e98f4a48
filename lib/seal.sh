#!/bin/sh
# Joins two archives into one object whose only global symbols are the public ones. In a plain archive, the library's
# internal names would clash with a program's own.
#
#     seal.sh OUTPUT ARCHIVE ARCHIVE OBJCOPY COMPILER...
set -eu
output=$1 code=$2 table=$3 objcopy=$4
shift 4
"$@" -r -nostdlib -Wl,--whole-archive "$code" "$table" -Wl,--no-whole-archive -o "$output"
# The linker merges section groups by name, even a local one.
"$objcopy" --wildcard --keep-global-symbol='rj_*' --remove-section=.group "$output"
