// What `<anim-player>` fetches, and what it does with a script that goes wrong.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { brotliCompressSync } from "node:zlib";

import { openSite, project, shownPixels, until, untilPixel } from "./site.js";

const site = await openSite();
after(site.close);
afterEach(() => assert.deepEqual(site.pageErrors.splice(0), []));

async function load(script, files = {}) {
  const page = await site.pageWith('<anim-player src="show/a.anim" autoplay></anim-player>', { "show/a.anim": script, ...files });
  await page.evaluate("player.ready.catch(() => {})");
  return page;
}

async function errorOf(script, files = {}) {
  const page = await load(script, files);
  await until(page, 'said("error").length > 0');
  return /** @type {Promise<any>} */ (page.evaluate('said("error")[0]'));
}

/** Those that have a name of their own. */
function partsFetched() {
  const names = site.requests.flatMap((path) => path.match(/(?<=^\/player\/)(?!shared|engine).*(?=\.wasm$)/) ?? []);
  return names.sort().join(" ");
}

test("fonts, maths and highlighting are fetched only when a script uses them", async () => {
  for (const [script, parts] of [
    ["show(Circle { radius: 9, effect: DropShadow {} }).x => 9 dur 1s", ""],
    ['show(Text { text: "a" })', "font-sans-regular text"],
    ['show(Text { text: "a", font: "Inter" })', "font-inter text"],
    ['show(Text { text: "a", font: "monospace", weight: BOLD })', "font-mono-bold font-mono-regular text"],
    ["show(Math { tex: `x` })", "maths text"],
    ['show(Code { text: "x", language: "rust" })', "code font-code text"],
  ]) {
    const page = await load(script);
    assert.deepEqual([await page.evaluate('[...said("error"), ...said("warning")]'), partsFetched()], [[], parts]);
  }
});

test("a scene of shapes needs under 650 kB", async () => {
  await load("show(Circle { radius: 9 })");
  const files = [...new Set(site.requests.filter((path) => path.startsWith("/player/")))];
  const sizes = files.map((path) => brotliCompressSync(readFileSync(join(project, "target/site", path))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 650_000, `${files} have ${sizes}: does something new need a \`part!\`?`);
});

test("every kind of file and every part gives the command's picture", async () => {
  const folder = mkdtempSync(join(tmpdir(), "anim-"));
  const anim = (...words) => execFileSync(process.env.ANIM, words, { cwd: folder, stdio: "pipe" });
  writeFileSync(join(folder, "dot.anim"), "Stage { width: 32, height: 32 }\nshow(Circle { radius: 9, fill: teal }).x => 32 dur 1s");
  for (const made of ["dot.png", "dot.gif"]) anim("render", "dot.anim", "-o", made);
  const files = {
    "blur.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60"><filter id="f"><feGaussianBlur stdDeviation="2"/></filter><text y="20" filter="url(#f)">Hi</text></svg>',
    "old.csv": Buffer.from("name;day\nZo\xeb;1.3.2024\n", "latin1"),
    "saved in notepad #1.anim": Buffer.from('\ufeffdef word = "né"\r\n', "utf16le"),
    "a.anim": `\ufeffimport "saved in notepad #1.anim"\r
      import "std/effects"\r
      Stage { width: 400, height: 200 }
      def row = load("old.csv", encoding: "windows-1252", types: { day: Date })[0]
      show(Row { y: 20, gap: 8, content: [
        Image { src: "dot.png" }, Video { src: "dot.gif", time: 0.5s }, Svg { src: "blur.svg" }
        Path { d: union(Circle { radius: 9 }, Rect { width: 20, height: 5 }), effect: ColorAdjust { hue: 90 }, fill: red }
        Text { text: "{word} {row.name} {row.day:%b} 🎉", italic: true }
      ] })`,
  };
  Object.entries(files).forEach(([name, body]) => writeFileSync(join(folder, name), body));
  const served = [...Object.keys(files), "dot.png", "dot.gif"].map((name) => [`show/${name}`, readFileSync(join(folder, name))]);
  const native = anim("render", "a.anim", "--at", "0", "-o", "-", "--format", "rgba");
  rmSync(folder, { recursive: true });
  const page = await load("", Object.fromEntries(served));
  assert.deepEqual(await page.evaluate('[...said("error"), ...said("warning")]'), []);
  await until(page, `(${shownPixels})().width === 400`);
  const shown = /** @type {number[]} */ (await page.evaluate(`[...(${shownPixels})().data]`));
  assert.equal(shown.length, native.length);
  assert.ok(shown.every((byte, at) => Math.abs(byte - native[at]) <= 2));
});

test("nothing is fetched from outside the script's folder", async () => {
  const secret = { "secret.txt": "secret", "show/sub/fine.txt": "fine", "showing/secret.txt": "secret" };
  const outside = ["../secret.txt", "/secret.txt", "sub/../../secret.txt", "../showing/secret.txt", `${site.origin}/secret.txt`, `/${site.origin.slice(6)}/secret.txt`];
  for (const path of [...outside, "..\\secret.txt", "%2e%2e/secret.txt", "\t../secret.txt"]) {
    const { message } = await errorOf(`println(load(\`${path}\`))`, secret);
    assert.match(message, outside.includes(path) ? /only from below the script's own folder/ : /cannot read/);
    assert.deepEqual(site.requests.filter((it) => !/^\/(index\.html|player\/|show\/)/.test(it)), []);
  }
  const page = await load('print(load("sub/../sub/./fine.txt"))', secret);
  assert.deepEqual(await page.evaluate('said("print")'), ["fine"]);

  const moved = { ...secret, "show/out.txt": { location: "/secret.txt" } };
  assert.match((await errorOf('load("out.txt")', moved)).message, /redirects it out of the script's folder/);
  const redirected = await load({ location: "/showing/b.anim" }, { ...secret, "showing/b.anim": 'print(load("secret.txt"))' });
  assert.deepEqual(await redirected.evaluate('said("print")'), ["secret"]);
});

test("what is missing, or cannot be done in a page, is an error at its line", async () => {
  const clip = readFileSync(join(project, "examples/promos/assets/screen.mp4"));
  const files = { "show/clip.mp4": clip, "show/noise.wav": "no sound", "show/lib.anim": "<!doctype html>", "show/b.anim": 'import "a.anim"' };
  for (const [line, message] of /** @type {[string, RegExp][]} */ ([
    ['show(Video { src: "clip.mp4" })', /`clip.mp4` needs ffmpeg, which a web page does not have/],
    ['Sound { src: "noise.wav" }.play()', /this browser cannot decode `noise.wav`/],
    ['show(Image { src: "gone.png" })', /cannot read `gone.png`: the server has no such file/],
    ['import "lib.anim"', /the server sends a web page in its place/],
    ["Circle { colour: red }", /colour/],
  ])) {
    const error = await errorOf(`Stage {}\n${line}`, files);
    assert.match(error.message, message);
    assert.deepEqual([error.place.file, error.place.line], ["a.anim", 2]);
  }
  assert.match((await errorOf('import "b.anim"', files)).message, /cycle|itself/);
  const page = await site.pageWith('<anim-player src="gone.anim"></anim-player>');
  await assert.rejects(page.evaluate("player.play()"), /cannot read `gone.anim`/);
});

test("an error is shown as text, after what was printed before it", async () => {
  const page = await load('print("so far"); assert(false, "<img src=x onerror=alert(1)>")');
  assert.deepEqual(await page.evaluate('[events.map((it) => it.type), said("print")]'), [["print", "error"], ["so far"]]);
  assert.match(await page.getByRole("alert").innerText(), /<img src=x onerror=alert\(1\)>[^]*a\.anim:1:/);
  assert.equal(await page.locator("img").count(), 0);
});

test("a loop that never ends gives our error, while the page goes on", async () => {
  const page = await load("Stage {}\nat (100ms) { trigger { while (true) {} } }");
  await page.evaluate('{ window.frames = 0; const next = () => said("error").length || (frames++, requestAnimationFrame(next)); next(); }');
  await until(page, 'said("error").length > 0');
  const error = /** @type {any} */ (await page.evaluate('said("error")[0]'));
  assert.match(error.report, /over the limit of 200,000,000 evaluation steps[^]*a\.anim:2:/);
  assert.doesNotMatch(error.report, /--max-steps/);
  assert.ok(Number(await page.evaluate("frames")) > 8);
  assert.deepEqual(await page.evaluate("[player.paused, player.currentTime]"), [true, 0.1]);
});

test("deep recursion and endless growth give our errors", async () => {
  const nested = (depth, inner) => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;
  for (const body of ["f(n + 1) + 1", "[f(n + 1)]", "[1].map(x -> f(n + 1))", `${nested(12, "f(n + 1)")}`, "Group { content: f(n) }"]) {
    const error = await errorOf(`function f(n) { ${body} }\nf(0)`);
    assert.match(error.message, /the call depth is over (the limit of|what this browser allows)/, body);
    assert.equal(error.place.line, 1);
  }
  const page = await load("function sum(n) { if (n == 0) [0] else [n + sum(n - 1)[0]] }\nprint(sum(100))");
  assert.deepEqual(await page.evaluate('said("print")'), ["[5050]"]);
  assert.match((await errorOf(nested(100_000, "1"))).message, /nest/);
  assert.match((await errorOf(`function f(n) { ${nested(240, "f(n + 1)")} }\nf(0)`)).message, /call depth|nests more deeply/);
  assert.match((await errorOf("var all = []\nwhile (true) insert [0..999999] into all")).message, /1,024 MB of memory/);
});

test("a new source takes the place of a runaway at once, and a wrong one leaves the last", async () => {
  const page = await load("Stage { background: red }");
  await page.evaluate('player.source = "while (true) {}"');
  await page.waitForTimeout(100);
  await page.evaluate('player.source = "Stage { background: blue }"');
  await untilPixel(page, 0.5, 0.5, [0, 0, 255, 255]);
  await page.evaluate('player.source = "Stage { background: lime "');
  await assert.rejects(page.evaluate("player.ready"), /never closed/);
  assert.equal(await page.evaluate('player.get("stage.background")'), "#0000ff");
  assert.equal(await page.evaluate('said("error").length'), 1);
});

test("a mended script plays on from its error, and a shorter one stands at its end", async () => {
  const script = (check) => JSON.stringify(`Stage {}\nat (100ms) { trigger { assert(${check}) } }\nwait(1h)`);
  const page = await load(JSON.parse(script(false)));
  await until(page, 'said("error").length === 1');
  await page.evaluate(`player.source = ${script(true)}`);
  await until(page, "player.currentTime > 0.3");
  await page.evaluate('player.source = "Stage { duration: 200ms }"; player.ready');
  assert.equal(await page.evaluate("player.currentTime"), 0.2);
});

test("a value that cannot be drawn is an error event, and can be put right", async () => {
  const page = await load("var n = 1\nshow(Circle { radius: bind 9 / n })");
  await page.evaluate('player.set("n", 0)');
  assert.match(String(await page.evaluate('said("error")[0].message')), /zero/);
  await page.evaluate('player.set("n", 0.01)');
  await untilPixel(page, 0.5, 0.5, [0, 0, 0, 255]);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a handler that fails is reported, and the scene goes on", async () => {
  const page = await load("var n = 0\nStage { onClick: e -> { n += 1; assert(e.x < 100) } }");
  await page.mouse.click(300, 9);
  await until(page, 'said("error").length === 1');
  await page.mouse.click(9, 9);
  await until(page, 'player.get("n").then((n) => n === 1)');
});

test("a part that cannot be fetched is an error that names it", async () => {
  const { message } = await errorOf('show(Text { text: "a" })', { "player/text.wasm": "" });
  assert.match(message, /cannot load .*text\.wasm/);

  const page = await load('Stage {}\nfunction greet() { show(Text { text: "a" }) }', { "player/text.wasm": "" });
  await assert.rejects(page.evaluate('player.call("greet")'), /text\.wasm/);
  site.files.delete("/player/text.wasm");
  await page.evaluate('player.play().then(() => player.call("greet"))');
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("it works from another origin, keeps its place when moved, and stops its workers when removed", async () => {
  const elsewhere = site.origin.replace("127.0.0.1", "localhost");
  const files = { "a.anim": 'var n = 0\nshow(Text { text: "a" })' };
  const page = await site.pageWith('<anim-player src="a.anim"></anim-player><div></div>', files, {}, elsewhere);
  await page.evaluate('player.set("n", 5).then(() => document.querySelector("div").append(player))');
  assert.equal(await page.evaluate('player.get("n")'), 5);
  const [worker] = page.workers();
  await Promise.all([new Promise((closed) => worker.once("close", closed)), page.evaluate("player.remove()")]);
  assert.equal(await page.evaluate('document.body.append(player), player.get("n")'), 0);
  site.files.set("/b.anim", "var n = 2");
  assert.equal(await page.evaluate('player.remove(), player.src = "b.anim", document.body.append(player), player.get("n")'), 2);
});

test("the package can be packed, imported on a server, and used with its types", () => {
  const folder = mkdtempSync(join(tmpdir(), "anim-"));
  const run = (program, ...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  const archive = run("npm", "pack", "--silent", join(project, "target/site/player")).trim();
  mkdirSync(join(folder, "node_modules/anim-player"), { recursive: true });
  run("tar", "-xzf", archive, "--strip-components=1", "-C", "node_modules/anim-player");
  assert.equal(run("node", "--input-type=module", "-e", 'console.log(typeof (await import("anim-player")).AnimPlayer)'), "function\n");
  const notices = readFileSync(join(folder, "node_modules/anim-player/NOTICES.md"), "utf8");
  for (const holder of ["Twemoji", "Nord", "ratex-layout", "kurbo"]) assert.ok(notices.toLowerCase().includes(holder.toLowerCase()), holder);
  writeFileSync(join(folder, "use.mts"), `import { AnimError, type Value } from "anim-player";
    const player = document.createElement("anim-player");
    document.body.append(player);
    player.addEventListener("label", (event) => event.detail.time.toFixed());
    player.addEventListener("error", (event) => event.detail.place?.line);
    player.addEventListener("click", (event) => event.clientX);
    export const value: Value = await player.get("x").catch((error: AnimError) => error.problems.length);
    interface Row { a: number }
    await player.set("rows", [{ a: 1 }] as readonly Row[]);
    // @ts-expect-error
    player.seek(true);`);
  run(join(project, "tests/javascript/node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "use.mts");
  rmSync(folder, { recursive: true });
});
