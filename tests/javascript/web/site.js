// A server and a browser for the built player and playground. `CHROMIUM` names the browser's program.

import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const project = fileURLToPath(new URL("../../..", import.meta.url));
const FOLDERS = { player: "target/site/player", playground: "target/site/playground", examples: "examples" };
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export async function openSite() {
  /** What a test has put on the server, by path: a body, or the `{ location }` of a redirect. */
  const files = new Map();
  /** @type {string[]} */
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname).replace(/\/$/, "/index.html");
    requests.push(path);
    const [, top, ...rest] = path.split("/");
    const file = top in FOLDERS && join(project, FOLDERS[top], ...rest);
    const body = files.has(path) ? files.get(path) : file && existsSync(file) && statSync(file).isFile() && readFileSync(file);
    if (body?.location) return void response.writeHead(302, body).end();
    const type = TYPES[extname(path)] ?? (/^<!doctype/.test(files.get(path)) ? "text/html" : "application/octet-stream");
    response.writeHead(body ? 200 : 404, { "content-type": type, "access-control-allow-origin": "*" }).end(body || "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const origin = `http://127.0.0.1:${/** @type {any} */ (server.address()).port}`;
  const quiet = ["--disable-gpu", "--disable-background-networking", "--force-color-profile=srgb"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: quiet });
  /** @type {Error[]} */
  const pageErrors = [];

  /** Closes the page before. */
  async function visit(path, options = {}) {
    await Promise.all(browser.contexts().map((context) => context.close()));
    requests.length = 0;
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => pageErrors.push(error));
    await page.goto(origin + path);
    return page;
  }

  /** A page whose first player is `player`, and whose `events` are that one's. `own` are files by their paths. */
  function pageWith(html, own = {}, options = {}, playerOrigin = "") {
    files.clear();
    Object.entries(own).forEach(([path, body]) => files.set(`/${path}`, body));
    files.set("/index.html", `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body style="margin: 0">${html}
      <script>
        var player = document.querySelector("anim-player"), events = [];
        for (const type of ["load", "label", "print", "warning", "error", "ended"]) {
          player.addEventListener(type, ({ detail }) => events.push({ type, detail }));
        }
        var said = (type) => events.filter((it) => it.type === type).map((it) => it.detail);
      </script>
      <script type="module" src="${playerOrigin}/player/anim-player.js"></script>`);
    return visit("/", options);
  }

  async function close() {
    await browser.close();
    server.close();
  }

  return { origin, files, requests, pageErrors, visit, pageWith, close };
}

/** Runs in a page. Gives the pixels that its first player shows. */
export function shownPixels() {
  const canvas = document.querySelector("anim-player").shadowRoot.querySelector("canvas");
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  context.drawImage(canvas, 0, 0);
  return context.getImageData(0, 0, canvas.width, canvas.height);
}

/** Waits until the picture has this colour at these shares of its width and height. */
export function untilPixel(page, x, y, rgba) {
  return until(page, `(({ data, width, height }) => {
    const at = 4 * (Math.floor(${y} * height) * width + Math.floor(${x} * width));
    return String(data.slice(at, at + 4)) === "${rgba}";
  })((${shownPixels})())`);
}

/** As `waitForFunction`, which takes no promise, and which the playground's security policy forbids. */
export async function until(page, expression) {
  const deadline = Date.now() + 120_000;
  while (!(await page.evaluate(expression))) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${expression}`);
    await page.waitForTimeout(20);
  }
}
