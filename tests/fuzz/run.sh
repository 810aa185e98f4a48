#!/bin/sh
# Builds the translator's fuzzer in FOLDER and runs it from the seeds, which are two lines each.
# Further arguments go to libFuzzer: -runs=-1 -seed=0 -max_total_time=600 makes a long and new run.
#
#     run.sh FOLDER [OPTION...]
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/../.."
clang -std=c11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp \
    -I. -Iinclude -DRAMJET_VERSION='""' \
    tests/fuzz/translate.c lib/cfront/*.c lib/core/byte_set.c lib/core/fault.c lib/core/text.c \
    lib/core/type.c lib/core/call.c lib/core/arena.c -o "$folder/translate"
rm -rf "$folder/corpus"
mkdir "$folder/corpus"
split -l 2 tests/fuzz/seeds.txt "$folder/corpus/seed_"
exec "$folder/translate" -seed=1 -runs=10000 -max_len=1024 -timeout=60 -verbosity=0 -print_final_stats=1 \
    "-artifact_prefix=$folder/" "$@" "$folder/corpus"
