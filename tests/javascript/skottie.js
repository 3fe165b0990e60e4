// Plays Lottie files in Skottie, and saves a PNG of each frame that is asked for.
// Usage: node skottie.js JOBS.json

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

/** @type {import("canvaskit-wasm").CanvasKit} */
const skia = await createRequire(import.meta.url)("canvaskit-wasm/full")();

for (const { file, width, height, shots } of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const animation = skia.MakeManagedAnimation(readFileSync(file, "utf8"));
  const surface = skia.MakeSurface(width, height);
  for (const { frame, path } of shots) {
    surface.getCanvas().clear(skia.WHITE);
    animation.seekFrame(frame);
    animation.render(surface.getCanvas(), skia.LTRBRect(0, 0, width, height));
    const image = surface.makeImageSnapshot();
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, image.encodeToBytes());
    image.delete();
  }
  surface.dispose();
  animation.delete();
}
