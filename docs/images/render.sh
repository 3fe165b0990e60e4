#!/usr/bin/env bash
# Draws the pictures of the docs again. player.png is a screenshot of examples/promo.anim.
set -euo pipefail
cd "$(dirname "$0")"
render() { cargo run --quiet --release -- render "../../examples/$1.anim" -o "$2" "${@:3}"; }

render easings easings.png --at 1.5s
render splines splines.png --at 1.5s
for name in bounce logo bar-chart morph sine button; do
    render "$name" "$name.gif" --width 288 --fps 25
done
for name in complete-the-square dijkstra odd-numbers; do
    render "$name" "$name.gif" --width 640 --fps 15
done
render reel reel.png --at 4.5s --width 338

# The tutorial's script as it stands after each of its first three blocks.
for step in 1 2 3; do
    ending=gif
    [ "$step" = 1 ] && ending=png
    awk -v step="$step" '/^```anim/ { inside = (++seen <= step); next } /^```/ { inside = 0 } inside' ../tutorial.md |
        cargo run --quiet --release -- render - -o "tutorial-$step.$ending" --width 384 --fps 25 --hold 0.5s
done
