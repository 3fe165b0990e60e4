// What `<anim-player>` does with a script that has loaded.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, test } from "node:test";

import { openSite, shownPixels, until, untilPixel } from "./site.js";

const site = await openSite();
after(site.close);
afterEach(() => assert.deepEqual(site.pageErrors.splice(0), []));

const SLIDE = `var x = 0
  Stage { width: 200, height: 100, content: Rect { x: bind x, width: 20, height: 100, fill: red } }
  println("set up")
  scene first { x => 90 tween LINEAR dur 200ms }
  scene second { trigger { println("halfway") }; x => 180 tween LINEAR dur 200ms }`;
const ENDLESS = "var c = show(Circle { y: 99, radius: 50 })\nsequence { c.x => 900 dur 1s }.repeat(INFINITY)";

async function play(script, attributes = "", options = {}, files = {}) {
  const page = await site.pageWith(`<anim-player src="a.anim" ${attributes}></anim-player>`, { "a.anim": script, ...files }, options);
  await page.evaluate("player.ready");
  return page;
}

/** Whether the page asks for a frame, or the player sends its worker anything, during a few of the screen's frames. */
function isBusy(page) {
  return page.evaluate(`(async () => {
    const wait = requestAnimationFrame, post = Worker.prototype.postMessage;
    const frames = async (count) => { while (count--) await new Promise(wait); };
    await frames(20);
    let calls = 0;
    window.requestAnimationFrame = (next) => (calls++, wait(next));
    Worker.prototype.postMessage = function (...values) { calls++; post.apply(this, values); };
    await frames(20);
    window.requestAnimationFrame = wait;
    Worker.prototype.postMessage = post;
    return calls > 0;
  })()`);
}

async function centreOf(page, node) {
  const { x, y } = await page.evaluate(`player.get("${node}.stageBounds.center")`);
  const box = await page.locator("canvas").boundingBox();
  const scale = box.width / (await page.evaluate('player.get("stage.width")'));
  return /** @type {[number, number]} */ ([box.x + x * scale, box.y + y * scale]);
}

test("a click works the toggle, which is idle once it has settled", async () => {
  const page = await site.pageWith('<anim-player src="examples/ui/toggle.anim" style="margin: 40px; width: 700px"></anim-player>');
  const at = await centreOf(page, "switches[1]");
  await page.mouse.move(...at);
  await page.locator("canvas.over-control").waitFor();
  await page.mouse.click(...at);
  await until(page, 'player.get("switches[1].knob.x").then((x) => x === 15)');
  await until(page, 'said("ended").length > 0');
  await untilPixel(page, (at[0] - 40 - 22) / 700, (at[1] - 40) / 393.75, [0x19, 0xb9, 0x77, 255]);
  assert.equal(await isBusy(page), false);
  await page.mouse.click(...at);
  await until(page, 'player.get("switches[1].knob.x").then((x) => x === -15)');
});

test("a touch is a click, and only a scene with drags keeps a finger from scrolling", async () => {
  const phone = { hasTouch: true, viewport: { width: 375, height: 700 } };
  const touchAction = (page) => page.locator("canvas").evaluate((it) => getComputedStyle(it).touchAction);
  let page = await site.pageWith('<anim-player src="examples/ui/toggle.anim"></anim-player>', {}, phone);
  await page.touchscreen.tap(...(await centreOf(page, "switches[1]")));
  await until(page, 'player.get("switches[1].on")');
  assert.equal(await touchAction(page), "manipulation");
  page = await play("var c = Circle { radius: 99, onDrag: e -> { c.x = e.x } }\nshow(c)", "", phone);
  assert.equal(await touchAction(page), "none");
});

test("drags, buttons and keys arrive as in the window", async () => {
  const page = await play(`var last = 0
    Stage { width: 200, height: 100, onKey: e -> println(e.key), onPress: e -> println(e.button), onDrag: e -> { last = e.x } }`);
  await page.mouse.move(50, 50);
  await page.mouse.down();
  await page.mouse.move(300, 50, { steps: 4 });
  await page.mouse.up();
  await page.mouse.click(50, 50, { button: "middle" });
  for (const key of ["A", "Space", "ArrowLeft", "Shift", "Control+c", "Enter"]) await page.keyboard.press(key);
  await until(page, 'said("print").join("").includes("enter")');
  assert.equal(await page.evaluate('said("print").join("")'), "LEFT\nMIDDLE\nA\nspace\nleft\nenter\n");
  assert.equal(await page.evaluate('player.get("last")'), 300);
});

test("it waits for play, tells of labels and printing, and ends", async () => {
  const page = await play(SLIDE);
  assert.equal(await isBusy(page), false);
  assert.deepEqual(await page.evaluate("[player.paused, player.currentTime, player.duration]"), [true, 0, 0.4]);
  await page.evaluate("player.play()");
  await until(page, 'said("ended").length > 0');
  assert.deepEqual(await page.evaluate('said("label")'), [{ name: "first", time: 0 }, { name: "second", time: 0.2 }]);
  assert.equal(await page.evaluate('said("print").join("")'), "set up\nhalfway\n");
  assert.deepEqual(await page.evaluate("[player.paused, player.currentTime]"), [true, 0.4]);
  await untilPixel(page, 0.95, 0.5, [255, 0, 0, 255]);
  assert.equal(await isBusy(page), false);
  await page.evaluate("player.play()");
  await until(page, 'said("ended").length === 2 && said("label").length === 4');
});

test("it seeks to times and labels", async () => {
  const page = await play(SLIDE);
  for (const [to, x] of [[0.3, 135], ['"second"', 90], [-1, 0], [99, 180]]) {
    assert.equal(await page.evaluate(`player.seek(${to}).then(() => player.get("x"))`), x);
  }
  await assert.rejects(page.evaluate('player.seek("third")'), /`third` is neither/);
  await assert.rejects(page.evaluate("player.seek(NaN)"), /`NaN` is neither/);
});

test("of many seeks at once, the last is drawn", async () => {
  const page = await play(SLIDE);
  const requests = await page.evaluate(`(async () => {
    const post = Worker.prototype.postMessage;
    let count = 0;
    Worker.prototype.postMessage = function (...values) { count++; post.apply(this, values); };
    await Promise.all(Array.from({ length: 100 }, (_, index) => player.seek((index + 1) / 250)));
    return count;
  })()`);
  assert.ok(Number(requests) < 5);
  await untilPixel(page, 0.95, 0.5, [255, 0, 0, 255]);
});

test("the seed is the command's", async () => {
  const script = "def dice = random()\nprint(dice)";
  const page = await play(script, 'seed="7"');
  const native = (seed) => Number(execFileSync(process.env.ANIM, ["-", "--seed", seed], { input: script }));
  assert.equal(await page.evaluate('player.get("dice")'), native("7"));
  assert.equal(await page.evaluate('player.seed = 8, player.get("dice")'), native("8"));
  await assert.rejects(page.evaluate("player.seed = 0.5, player.ready"), /`seed` must be a whole number/);
});

test("a seek starts nothing, also by way of the end", async () => {
  const page = await play(SLIDE);
  for (const endings of [0, 1]) {
    await page.evaluate("player.seek(0.4).then(() => player.seek(0.1))");
    assert.equal(await isBusy(page), false);
    assert.deepEqual(await page.evaluate('[player.paused, player.currentTime, said("ended").length]'), [true, 0.1, endings]);
    await page.evaluate("player.play()");
    await until(page, `said("ended").length > ${endings}`);
  }
});

test("loop starts again, keeps what was set, and pause stops it", async () => {
  const page = await play(`var name = ""\n${SLIDE}`, "autoplay loop");
  await page.evaluate('player.set("name", "Ada")');
  await until(page, 'said("label").filter((it) => it.name === "first").length >= 3');
  await page.evaluate("player.pause()");
  assert.equal(await isBusy(page), false);
  assert.deepEqual(await page.evaluate('player.get("name").then((name) => [name, said("ended")])'), ["Ada", []]);
});

test("the Stage's duration ends a scene that would go on", async () => {
  const page = await play(`Stage { duration: 300ms }\n${ENDLESS}`, "autoplay");
  await until(page, 'said("ended").length > 0');
  assert.equal(await isBusy(page), false);
  assert.equal(await page.evaluate('player.get("now")'), 0.3);
});

test("a scene that moves by now alone goes on", async () => {
  const page = await play("show(Circle { x: bind now.seconds, radius: 9 })", "autoplay");
  await until(page, "player.currentTime > 0.3");
  assert.deepEqual(await page.evaluate('[player.paused, said("ended")]'), [false, []]);
});

test("the length of a scene with many triggers is found while it plays", async () => {
  const page = await play("Stage {}\nsequence { wait(10ms); trigger {} }.repeat(5000)", "autoplay");
  await until(page, "player.duration === 50");
});

test("set, get and call take and give data", async () => {
  const page = await play(`var text = ""; var tint = red; var delay = 1s; var spot = (1, 2); var rows = [{ tint: red }]
    var x = 0
    Stage { background: bind tint dur 100ms }
    function slide(to) { x => to dur 100ms }
    function sum(xs) { xs.sum() }`);
  const values = { text: '"{1 / 0}" <b>', tint: "#00ff00", delay: 0.25, spot: { x: 3, y: 4 }, rows: [{ tint: "#0000ff80" }] };
  for (const [name, value] of Object.entries(values)) {
    assert.deepEqual(await page.evaluate(`player.set("${name}", ${JSON.stringify(value)}).then(() => player.get("${name}"))`), value);
  }
  assert.deepEqual(await page.evaluate('player.get("[delay == 250ms, spot.length, rows[0].tint == #0000ff80]")'), [true, 5, true]);
  await untilPixel(page, 0.5, 0.5, [0, 255, 0, 255]);
  assert.equal(await page.evaluate('player.call("sum", [1, 2])'), 3);
  await page.evaluate('player.call("slide", 7)');
  await until(page, 'player.get("x").then((x) => x === 7)');

  for (const [wrong, message] of /** @type {[string, RegExp][]} */ ([
    ['set("tnt", 1)', /unknown name `tnt`/],
    ['set("tint", "reddish")', /"reddish" is not a colour/],
    ['set("x", new Date())', /plain objects/],
    ['set("x", NaN)', /NaN/],
    ['set("x", "0.3")', /is text, in place of a number/],
    ['set("x", undefined)', /plain objects/],
    ['set("rows", ((list) => (list.push(list), list))([]))', /nest/],
    ['set("x", () => 1)', /could not be cloned/],
    ['call("sum", 1)', /sum/],
    ['get("1 +")', /expected/],
  ])) {
    await assert.rejects(page.evaluate(`player.${wrong}`), message);
  }
  assert.deepEqual(await page.evaluate('player.get("x").then((x) => [x, said("error")])'), [7, []]);
  assert.deepEqual(site.requests.filter((path) => !path.startsWith("/player/")), ["/index.html", "/a.anim"]);
});

test("it has a pixel for each of the screen's, at any size", async () => {
  const page = await play(SLIDE, "", { deviceScaleFactor: 3 });
  const hasWidth = (width) => until(page, `(${shownPixels})().width === ${width}`);
  await hasWidth(600);
  await page.evaluate('player.style.width = "400px"');
  await hasWidth(1200);
  assert.deepEqual(await page.evaluate("[player.offsetWidth, player.offsetHeight]"), [400, 200]);
});

test("off screen it is idle, and its clock waits", async () => {
  const page = await play(ENDLESS, 'autoplay style="margin-top: 3000px"');
  assert.equal(await isBusy(page), false);
  assert.equal(await page.evaluate("player.currentTime"), 0);
  await page.evaluate("player.scrollIntoView()");
  assert.equal(await isBusy(page), true);
  await page.evaluate("scrollTo(0, 0)");
  assert.equal(await isBusy(page), false);
});

test("with reduced motion, autoplay shows the end, and play still plays", async () => {
  const page = await play(SLIDE, "autoplay loop", { reducedMotion: "reduce" });
  await untilPixel(page, 0.95, 0.5, [255, 0, 0, 255]);
  assert.equal(await isBusy(page), false);
  await page.evaluate("player.play()");
  assert.equal(await isBusy(page), true);

  const cut = await play(`Stage { duration: 60s }\n${ENDLESS}`, "autoplay", { reducedMotion: "reduce" });
  assert.ok(await cut.evaluate("player.play().then(() => player.currentTime < 30)"));

  const endless = await play(ENDLESS, "autoplay");
  assert.equal(await isBusy(endless), true);
  await endless.emulateMedia({ reducedMotion: "reduce" });
  assert.equal(await isBusy(endless), false);
});

test("the bar plays, pauses and scrubs", async () => {
  const page = await play(ENDLESS, "controls");
  await page.getByRole("button", { name: "Play" }).click();
  await until(page, "player.currentTime > 0");
  await page.getByRole("button", { name: "Pause" }).click();
  assert.equal(await isBusy(page), false);
  await page.getByRole("slider").fill("0.5");
  assert.equal(await page.evaluate('player.get("c.x")'), 450);
  await page.getByText("0:00.5 / 0:01.0").waitFor();
});

/** Half a second at a steady 0.5, in 16 bits. */
function steadyWav() {
  const [rate, bytes] = [8000, 8000];
  const header = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....", "latin1");
  for (const [at, number] of [[4, 36 + bytes], [24, rate], [28, 2 * rate], [40, bytes]]) header.writeUInt32LE(number, at);
  return Buffer.concat([header, Buffer.alloc(bytes, Buffer.from([0, 0x40]))]);
}

test("sound reaches the speaker at its volume, and stops with the picture", async () => {
  const script = `def hum = Sound { src: "hum.wav", volume: 0.5 }
    function blip() { println("asked"); def other = Sound { src: "other.wav" }; println(other.duration); other.play().repeat(INFINITY) }
    Stage {}
    hum.play().repeat(INFINITY)`;
  const page = await play(script, "controls", {}, { "hum.wav": steadyWav(), "other.wav": steadyWav() });
  await page.evaluate(`{
    const { connect } = AudioNode.prototype;
    AudioNode.prototype.connect = function (to) {
      if (to instanceof AudioDestinationNode) connect.call(this, (window.meter ??= new AnalyserNode(this.context)));
      return connect.call(this, to);
    };
    window.isAt = (level) => {
      const samples = new Float32Array(256);
      window.meter?.getFloatTimeDomainData(samples);
      return samples.every((it) => Math.abs(it - level) < 0.01);
    };
  }`);
  assert.equal(await page.evaluate("player.duration"), 0.5);
  await page.getByRole("button", { name: "Play" }).click();
  await until(page, "isAt(0.25)");
  await page.evaluate('player.call("blip")');
  assert.deepEqual(await page.evaluate('said("print")'), ["asked\n0.5s\n"]);
  await until(page, "isAt(0.75)");
  await page.getByRole("button", { name: "Mute" }).click();
  await until(page, "isAt(0)");
  await page.evaluate('player.muted = false; player.set("hum.volume", 0)');
  await until(page, "isAt(0.5)");
  await page.evaluate("player.pause()");
  await until(page, "isAt(0)");
});
