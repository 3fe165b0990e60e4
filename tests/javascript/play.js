// Plays exports in real players, in headless Chromium, and saves a PNG of each frame that is asked for.
// Usage: node play.js CHROMIUM JOBS.json. What the Lottie specification objects to goes to stdout.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";

const require = createRequire(import.meta.url);
const installed = (path) => new URL(`node_modules/${path}`, import.meta.url).pathname;
const [executablePath, jobsFile] = process.argv.slice(2);
const jobs = JSON.parse(readFileSync(jobsFile, "utf8"));

// These run in the page. Each loads a file, and sets `show`, which draws one frame of it.
const players = {
  svg: ({ text, fps }) => {
    const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
    const problem = parsed.querySelector("parsererror");
    if (problem) throw new Error(problem.textContent);
    const svg = document.importNode(/** @type {any} */ (parsed.documentElement), true);
    document.body.append(svg);
    svg.pauseAnimations();
    globalThis.show = (frame) => svg.setCurrentTime(frame / fps);
  },
  img: async ({ text }) => {
    const image = new Image();
    image.src = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
    await image.decode();
    document.body.append(image);
    // Nothing can set the time inside an image, so this waits for as many milliseconds.
    globalThis.show = (wait) => new Promise((done) => setTimeout(done, wait));
  },
  "lottie-web": async ({ text }) => {
    const options = { container: document.body, renderer: "svg", autoplay: false };
    const animation = globalThis.lottie.loadAnimation({ ...options, animationData: JSON.parse(text) });
    animation.addEventListener("error", (event) => reportError(event.nativeError));
    await new Promise((done) => animation.addEventListener("DOMLoaded", done));
    await Promise.all([...document.querySelectorAll("image")].map((image) => /** @type {any} */ (image).decode()));
    globalThis.show = (frame) => animation.goToAndStop(frame, true);
  },
  thorvg: async ({ text, width, height }) => {
    document.body.innerHTML = '<canvas id="canvas"></canvas>';
    const engine = await globalThis.ThorVG.init({ renderer: "sw", locateFile: () => "/thorvg.wasm" });
    const canvas = new engine.Canvas("#canvas", { width, height });
    const animation = new engine.Animation().load(text);
    canvas.add(animation.picture);
    globalThis.show = (frame) => {
      if (frame !== animation.frame()) animation.frame(frame);
      canvas.update().render();
    };
  },
};
const scripts = {
  "lottie-web": "lottie-web/build/player/lottie.min.js",
  thorvg: "@thorvg/webcanvas/dist/webcanvas.js",
};

const specification = require("@lottie-animation-community/lottie-specs/src/validator-node.js");
const schema = JSON.parse(readFileSync(specification.get_schema_path(), "utf8"));
const validator = new specification.LottieValidator(require("ajv/dist/2020").Ajv2020, schema);
for (const { file } of jobs.filter((job) => job.player === "lottie-web")) {
  for (const { type, path, message } of validator.validate(readFileSync(file, "utf8"))) {
    console.log(`${type} at ${path}: ${message}`);
  }
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--force-color-profile=srgb"] });
try {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.route("**/*", (route) =>
    route.request().url().endsWith("thorvg.wasm")
      ? route.fulfill({ path: installed("@thorvg/webcanvas/dist/thorvg.wasm") })
      : route.fulfill({ contentType: "text/html", body: '<body style="margin: 0; height: 100vh; overflow: hidden">' }),
  );
  for (const { file, player, width, height, fps, shots } of jobs) {
    await page.setViewportSize({ width, height });
    await page.goto("http://localhost/");
    if (player in scripts) await page.addScriptTag({ path: installed(scripts[player]) });
    await page.evaluate(players[player], { text: readFileSync(file, "utf8"), width, height, fps });
    for (const { frame, path } of shots) {
      await page.evaluate((frame) => globalThis.show(frame), frame);
      await page.screenshot({ path });
    }
    if (errors.length > 0) throw new AggregateError(errors, `${player} failed on ${file}`);
  }
} finally {
  await browser.close();
}
