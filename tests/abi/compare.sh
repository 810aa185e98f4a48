#!/usr/bin/env bash
# Fails if a library has changed or lost anything that the baseline records. Additions pass.
#
#     compare.sh LIBRARY INCLUDE_FOLDER BASELINE_FOLDER [--refresh]
set -euo pipefail
library=$1 include=$2 baseline=$3
export LC_ALL=C
now=$(mktemp -d)
trap 'rm -rf "$now"' EXIT

# Without debug information, abidiff would compare names alone, and pass.
describe_library() {
    readelf -S "$library" | grep debug_info >/dev/null || { echo "$library has no debug information" >&2 && exit 2; }
    abidw --headers-dir "$include" --drop-private-types --drop-undefined-syms --exported-interfaces-only \
        --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --short-locs \
        --no-parameter-names --type-id-style hash --suppressions "$(dirname "$0")/private.suppr" "$library"
}

# libabigail sees only the enums that some function mentions, and no macro.
list_constants() {
    {
        printf '%s\n' '#include <ramjet/ramjet.h>' '#include <stdio.h>' 'int main(void) {'
        { gcc -E -P "$include/ramjet/ramjet.h" | grep -ow 'RJ_[A-Z0-9_]*' && echo RJ_UNBOUNDED; } | sort -u |
            sed 's/.*/printf("& %lld\\n", (long long)&);/'
        echo '}'
    } | gcc -I"$include" -xc - -o "$now/constants"
    "$now/constants"
}

describe_library >"$now/library.abi"
list_constants >"$now/constants.txt"
if [[ ${4:-} == --refresh ]]; then
    cp "$now/library.abi" "$now/constants.txt" "$baseline"
    exit
fi

status=0
abidiff --no-added-syms --no-default-suppression "$baseline/library.abi" "$now/library.abi" || status=1
lost=$(comm -23 "$baseline/constants.txt" "$now/constants.txt")
[[ -z $lost ]] || { printf 'These constants have changed or gone:\n%s\n' "$lost" && status=1; }
((status == 0)) || echo "This would break programs that were built with an earlier release." >&2
exit $status
