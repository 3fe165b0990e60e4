// Prints the `web` section of `cargo bench`: what a page fetches, and how many frames it shows.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

import { openSite, project } from "./site.js";

const SCENES = {
  shapes: `var a = show(Path { d: Star { radius: 90 }, fill: LinearGradient { stops: [red, gold] }, effect: DropShadow {} })
    show(Circle { radius: 50, stroke: navy, dash: [4, 4], clip: Rect { width: 30, height: 30 }, onClick: () -> { a.x += 9 } })
    a => { d: Circle { radius: 60 }, position: along(Arc { radius: 200 }) } tween SPRING(0.4) dur 3s`,
  "a Text": 'show(Text { text: "Hello", y: 50 })',
  "a Text in Inter": 'show(Text { text: "Hello", y: 50, font: "Inter" })',
  "a Math": "show(Math { tex: `x^2`, y: 50 })",
  "a Code": 'show(Code { text: "x = 1", language: "python", y: 50 })',
};
const ROUNDS = 5;
const SECONDS = 4;

const site = await openSite();
const sizes = new Map();
const compressed = (path) => {
  if (!sizes.has(path)) sizes.set(path, brotliCompressSync(readFileSync(join(project, "target/site", path))).length);
  return sizes.get(path);
};

console.log("| a scene of | files | kB with Brotli |\n| --- | --- | --- |");
for (const [name, script] of Object.entries(SCENES)) {
  const page = await site.pageWith('<anim-player src="a.anim" autoplay controls></anim-player>', { "a.anim": script });
  await page.evaluate("player.ready.then(() => player.seek(2))");
  const fetched = [...new Set(site.requests.filter((path) => path.startsWith("/player/")))];
  console.log(`| ${name} | ${fetched.length} | ${Math.round(fetched.reduce((sum, path) => sum + compressed(path), 0) / 1000)} |`);
}

console.log("\n| at 960 × 540 | frames a second | the empty page's | ms for a frame |\n| --- | --- | --- | --- |");
const scenes = (...names) => Object.fromEntries(names.map((it) => [it, readFileSync(join(project, "benches/scenes", it))]));
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1].toFixed(1);
for (const name of ["swarm", "strokes", "chart"]) {
  const html = `<anim-player src="${name}.anim" loop style="width: 960px"></anim-player>`;
  const page = await site.pageWith(html, scenes(`${name}.anim`, "common.anim"));
  await page.evaluate(`player.ready.then(() => {
    const { prototype } = ImageBitmapRenderingContext;
    const show = prototype.transferFromImageBitmap;
    prototype.transferFromImageBitmap = function (picture) { show.call(this, picture); window.isFresh = true; };
  })`);
  // Of the screen's frames, those that have a new picture.
  const count = (counts) => page.evaluate(`new Promise((done) => {
    let frames = 0;
    requestAnimationFrame((began) => requestAnimationFrame(function next(now) {
      frames += ${counts};
      window.isFresh = false;
      now - began < ${SECONDS * 1000} ? requestAnimationFrame(next) : done((1000 * frames) / (now - began));
    }));
  })`);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.evaluate("player.play()");
    const playing = await count("Number(window.isFresh ?? 0)");
    await page.evaluate("player.pause().then(() => player.seek(0))");
    const milliseconds = await page.evaluate(`(async () => {
      const began = performance.now();
      for (let frame = 1; frame <= 120; frame++) await player.seek(frame / 60);
      return (performance.now() - began) / 120;
    })()`);
    rounds.push([playing, await count("1"), milliseconds]);
  }
  console.log(`| ${name} | ${[0, 1, 2].map((column) => median(rounds.map((it) => it[column]))).join(" | ")} |`);
}
await site.close();
