#!/usr/bin/env bash
# Writes what a release's binary gives for its examples: pin.sh FOLDER BINARY
# FOLDER has that release's `examples`, each with a name of its own, and `input/NAME.csv` for those that wait for input.
set -euo pipefail
anim=$(realpath "$2")
cd "$1"
mkdir -p expected

scripts=$(find examples -name '*.anim' -not -path '*/assets/*')
for script in $scripts; do
    name=$(basename "$script" .anim)
    input=()
    [ ! -f "input/$name.csv" ] || input=(--input "input/$name.csv")
    # Every top-level variable, but for those that print as pages.
    variables=()
    while read -r variable; do
        size=$("$anim" sample "$script" "${input[@]}" --at 6.5 "$variable" | wc -c)
        [ "$size" -gt 1500 ] || variables+=("$variable")
    done < <(sed -nE 's/^(var|def) (\w+).*/\2/p' "$script")
    "$anim" sample "$script" "${input[@]}" --json --at 0,0.7,1.9,3.3,6.5 main.time "${variables[@]}" >"expected/$name.json"
    for time in 0.7 1.9 6.5; do
        "$anim" render "$script" "${input[@]}" --at "$time" --width 320 -o "expected/$name-$time.png"
    done
done
