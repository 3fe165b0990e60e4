#!/usr/bin/env bash
# Usage: tests/fuzz/fuzz.sh parse|format|run [SECONDS]. It needs cargo-fuzz; findings go to tests/fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")/../.."
corpus=tests/fuzz/corpus/$1
mkdir -p "$corpus"

# The project's own scripts are the seeds, and the words of its reference are the dictionary.
find examples tests/cases tests/scenes -name '*.anim' | while read -r script; do cp "$script" "$corpus/${script//\//-}"; done
awk -v corpus="$corpus" '/^\/\/\/\/ |^```anim/ { seed = corpus "/seed-" ++seeds; next } /^```/ { seed = "" } seed { print > seed }' \
    tests/errors/*.anim docs/*.md docs/guides/*.md
{ grep -ohE '[A-Za-z_]{3,}' examples/*/*.anim; grep -ohE '^[|# ]*[[:punct:]]?[A-Za-z]+' docs/reference.md | grep -oE '[A-Za-z]+'; printf '%s\n' 1e300 1e-300 '->' '=>' '`' '..<' '///'; } |
    sort -u | sed 's/.*/"&"/' >tests/fuzz/corpus/words

cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none "$1" -- -dict=tests/fuzz/corpus/words -max_len=2500 \
    -max_total_time="${2:-900}" -timeout=20 -rss_limit_mb=4000 -fork=1 -ignore_crashes=1
