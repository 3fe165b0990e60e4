#!/usr/bin/env bash
# Makes the clip and the sounds again. The argument is Piper's en_US-ljspeech-medium.onnx.
set -euo pipefail
voice=$(realpath --no-symlinks "$1")
cd "$(dirname "$0")/promos/assets"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
ogg() { ffmpeg -v error -nostdin -y -i "$1" -ac 1 -c:a libvorbis -q:a 1 -map_metadata -1 -bitexact "$2"; }

anim render screen.anim -o screen.mp4 --quality medium

# Middle C, whose overtones die first.
note='min(1,300*t)*(0.6*sin(1643.8*t)*exp(-4*t)+0.25*sin(3287.6*t)*exp(-7*t)+0.1*sin(6575.2*t)*exp(-14*t))'
ffmpeg -v error -f lavfi -i "aevalsrc='$note':s=48000:d=1.2" "$work/note.wav"
cp music.anim "$work"
anim render "$work/music.anim" -o "$work/music.wav"
ogg "$work/music.wav" music.ogg

cd ../../explainers
sed -n 's/.*say("\([^"]*\)", "\([^"]*\)".*/\2 \1/p' odd-numbers.anim | while read -r file words; do
    piper --model "$voice" --volume 0.8 --output-file "$work/line.wav" <<<"$words"
    ogg "$work/line.wav" "$file"
done
