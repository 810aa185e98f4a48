#!/bin/sh
# Builds the fuzzer of machine code in FOLDER, and runs it from pieces of the corpus's code and from random bytes.
# Further arguments go to libFuzzer, as for run.sh.
#
#     lift.sh FOLDER [OPTION...]
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/../.."
sources=$(find lib/lift -name '*.[cS]' ! -name absent.c ! -name cache.c ! -name job.c)
lib/lift/x86/mnemonics.sh clang >"$folder/mnemonics.c"
# shellcheck disable=SC2086 # A list of files.
clang -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp -w \
    -I. -Iinclude -D_GNU_SOURCE -DRAMJET_VERSION='""' tests/fuzz/lift.c $sources "$folder/mnemonics.c" \
    lib/core/arena.c lib/core/byte_set.c lib/core/call.c lib/core/fault.c lib/core/text.c lib/core/type.c \
    -o "$folder/lift"
rm -rf "$folder/code"
mkdir "$folder/code"
clang -O2 -march=x86-64-v3 -w -I. -Iinclude -c tests/lift/corpus/operators.c -o "$folder/seeds.o"
objcopy -O binary -j .text "$folder/seeds.o" "$folder/seeds"
printf '\044' | cat - "$folder/seeds" | split -b 128 - "$folder/code/seed_"
exec "$folder/lift" -seed=1 -runs=20000 -max_len=256 -timeout=60 -verbosity=0 -print_final_stats=1 \
    "-artifact_prefix=$folder/" "$@" "$folder/code"
