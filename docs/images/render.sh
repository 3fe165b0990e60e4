#!/usr/bin/env bash
# Draws the pictures of the docs again, with the release build. player.png is a screenshot of examples/promos/promo.anim at 1280×720.
set -euo pipefail
cd "$(dirname "$0")"
anim() { "${ANIM:-../../target/release/anim}" "$@"; }
render() { anim render "../../examples/$1.anim" -o "$2" "${@:3}"; }

render motion/easings easings.png --at 1.5s
render motion/splines splines.png --at 1.5s
render explainers/derivative derivative.gif --width 480 --fps 25
for name in complete-the-square dijkstra odd-numbers; do
    render "explainers/$name" "$name.gif" --width 640 --fps 15
done
for name in race lakes; do
    render "data/$name" "$name.gif" --width 480 --fps 15
done
render promos/reel reel.png --at 4.5s --width 338

mkdir -p gallery
for shot in emblem:0 braces:0 vector:0 image:0 booleans:8.6 along-shapes:2.2 tweens:2.9 angle:3.3 linked-dots:2.4 \
    docking:1.1 frame-box:4.5 turning:1.5 trail:3.6 two-graphs:0 minimum:1.4 areas:0.7 rectangle-under:4.9 \
    line-diagram:0 following-camera:3.2 inset:3 fixed-caption:0 light:1.2 orbit:1 sway:2 surface:2 warped-grid:9 \
    unit-circle:3.4; do
    render "gallery/${shot%:*}" "gallery/${shot%:*}.png" --at "${shot#*:}" --width 360
done

# The tutorial's script as it stands after each of its first three blocks.
for step in 1 2 3; do
    ending=gif
    [ "$step" = 1 ] && ending=png
    awk -v step="$step" '/^```anim/ { inside = (++seen <= step); next } /^```/ { inside = 0 } inside' ../tutorial.md |
        anim render - -o "tutorial-$step.$ending" --width 384 --fps 25 --hold 0.5s
done

# Each guide's files, as they stand at its end.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
awk -v work="$work" '/^```/ { file = NF == 3 ? work "/" $3 : ""; next } file { print > file }' ../guides/*.md
anim render "$work/triangle.anim" -o guide-explainer.gif --width 480 --fps 15
anim render "$work/commute.anim" -o guide-data-story.gif --width 480 --fps 15
anim render "$work/follow.anim" -o guide-ui-animation.gif --input "$work/clicks.csv" --fps 25
