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
  dotlottie: async ({ bytes, width, height }) => {
    document.body.innerHTML = `<canvas width="${width}" height="${height}"></canvas>`;
    const { DotLottie } = await import(`${location.origin}/dotlottie.js`);
    DotLottie.setWasmUrl("/dotlottie.wasm");
    const player = new DotLottie({ canvas: document.querySelector("canvas"), data: new Uint8Array(bytes).buffer });
    await new Promise((done, fail) => {
      player.addEventListener("load", done);
      player.addEventListener("loadError", (event) => fail(event.error));
    });
    globalThis.show = (frame) => player.setFrame(frame);
  },
};
const served = {
  "/thorvg.wasm": "@thorvg/webcanvas/dist/thorvg.wasm",
  "/dotlottie.js": "@lottiefiles/dotlottie-web/dist/index.js",
  "/dotlottie.wasm": "@lottiefiles/dotlottie-web/dist/dotlottie-player.wasm",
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
  await page.route("**/*", (route) => {
    const file = served[new URL(route.request().url()).pathname];
    const blank = { contentType: "text/html", body: '<body style="margin: 0; height: 100vh; overflow: hidden">' };
    return route.fulfill(file ? { path: installed(file) } : blank);
  });
  for (const { file, player, width, height, fps, shots } of jobs) {
    await page.setViewportSize({ width, height });
    await page.goto("http://localhost/");
    if (player in scripts) await page.addScriptTag({ path: installed(scripts[player]) });
    const contents = player === "dotlottie" ? { bytes: [...readFileSync(file)] } : { text: readFileSync(file, "utf8") };
    await page.evaluate(players[player], { ...contents, width, height, fps });
    for (const { frame, path } of shots) {
      await page.evaluate((frame) => globalThis.show(frame), frame);
      await page.screenshot({ path });
    }
    if (errors.length > 0) throw new AggregateError(errors, `${player} failed on ${file}`);
  }
} finally {
  await browser.close();
}
