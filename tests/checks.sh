# shellcheck shell=bash
# For test scripts: a count of checks, and a folder that ends with the script.
passed=0 failed=0 skipped=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a command, which ends at its first failing line if it is a function. Its output shows only if it fails.
check() {
    local status
    (
        set -e
        "$@"
    ) >"$scratch/check.log" 2>&1
    status=$?
    if ((status)); then
        failed=$((failed + 1))
        echo "FAILED: $*"
        tail -n 40 "$scratch/check.log"
    else
        passed=$((passed + 1))
    fi
}

# Copies a checkout's files as they are now, committed or not, into a new folder.
copy_sources() {
    mkdir "$2"
    git -C "$1" ls-files -z --cached --others --exclude-standard | tar -C "$1" --null --ignore-failed-read -cT - |
        tar -C "$2" -x
}

skip() {
    skipped=$((skipped + 1))
    echo "skipped: $*"
}

tally() {
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
