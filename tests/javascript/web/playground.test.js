// The playground, as a visitor uses it. `ANIM` names the command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";

import { openSite, until, untilPixel } from "./site.js";

const site = await openSite();
after(site.close);
afterEach(() => assert.deepEqual(site.pageErrors.splice(0), []));

const RED = [255, 0, 0, 255];

async function write(page, script) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(script);
}

async function playgroundWith(script, options = {}) {
  const page = await site.visit("/playground/", options);
  await page.locator(".role-comment").first().waitFor();
  await write(page, script);
  return page;
}

test("a mistake shows its error while the last good scene stays, and can be mended", async () => {
  const page = await playgroundWith('// é😀\nStage { background: red }\nprintln("ran")\n');
  await untilPixel(page, 0.5, 0.5, RED);
  await page.keyboard.insertText("Circle { raduis: 9 }");
  await page.locator("#errors", { hasText: /script\.anim:4:10[^]*did you mean `radius`/ }).waitFor();
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "raduis");
  await untilPixel(page, 0.5, 0.5, RED);
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnosticAction").click();
  await page.locator("#errors").waitFor({ state: "hidden" });
  assert.equal(await page.locator("#printed").textContent(), "ran\n");
});

test("a loop that never ends holds up neither the editor nor the next script", async () => {
  const page = await playgroundWith("while (true) {}");
  await page.waitForTimeout(800);
  await write(page, "Stage { background: red } // done");
  await page.locator(".role-comment", { hasText: "// done" }).waitFor();
  await untilPixel(page, 0.5, 0.5, RED);
  assert.equal(await page.locator("#errors").textContent(), "");
});

test("it highlights and completes", async () => {
  const page = await playgroundWith('var wheel = Circle { radius: 9 } // 😀\nprintln("a")\n');
  for (const [role, text] of [["keyword", "var"], ["type", "Circle"], ["property", "radius"], ["number", "9"], ["string", '"a"']]) {
    await page.locator(`.role-${role}`).getByText(text, { exact: true }).waitFor();
  }
  await page.keyboard.type("wheel.rad");
  await page.getByRole("option", { name: "radius" }).click();
  assert.equal(await page.locator(".cm-line").last().innerText(), "wheel.radius");
});

test("an example comes from the menu with its files, and a link holds what was made of it", async () => {
  let page = await site.visit("/playground/", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.selectOption("#examples", "promos/logo.anim");
  await until(page, 'document.querySelector("anim-player").src.endsWith("logo.anim")');
  await write(page, 'print("né ✓", sizeof Svg { src: "assets/logo.svg" }.parts > 0)');
  await page.getByText("Copy link").click();
  await page.getByText("The link is copied").waitFor();
  const link = String(await page.evaluate("navigator.clipboard.readText()")).slice(site.origin.length);
  await page.selectOption("#examples", "ui/toggle.anim");
  await page.getByText("Click a switch").waitFor();
  await page.goBack();
  await page.locator("#printed", { hasText: "né ✓ true" }).waitFor();

  page = await site.visit(link);
  await page.locator("#printed", { hasText: "né ✓ true" }).waitFor();
  page = await site.visit(link.slice(0, -9));
  await page.getByText("This link is damaged or cut short").waitFor();
});

test("a script's text stays text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await playgroundWith(`Stage { title: "${markup}" }`);
  await page.getByLabel(markup).waitFor();
  await write(page, `println("${markup}")\n/// ${markup}\nfunction shout() {}\nassert(false, "${markup}")\n`);
  for (const pane of ["#printed", "#errors"]) await page.locator(pane, { hasText: markup }).waitFor();
  await page.keyboard.type("shou");
  await page.locator(".cm-completionInfo", { hasText: markup }).waitFor();
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("downloads are the command's own files", async () => {
  const script = "Stage { width: 90, height: 40 }\nshow(Circle { y: 20, radius: 9, fill: teal }).x => 90 tween LINEAR dur 300ms";
  const page = await playgroundWith(script);
  for (const format of ["svg", "json", "lottie", "gif", "anim"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.selectOption("#download", format)]);
    const words = ["render", "-", "-o", "-", "--format", format];
    const native = format === "anim" ? Buffer.from(script) : execFileSync(process.env.ANIM, words, { input: script, stdio: "pipe" });
    assert.equal(download.suggestedFilename(), `animation.${format}`);
    assert.ok(readFileSync(await download.path()).equals(native), format);
  }
  await write(page, "Stage { width: }");
  await page.selectOption("#download", "gif");
  await page.getByText("Cannot make animation.gif").waitFor();
});

test("at a phone's width all is in view", async () => {
  const viewport = { width: 320, height: 568 };
  const page = await playgroundWith(`Stage { duration: 1s }\nprintln("${"wide ".repeat(50)}")`, { viewport, hasTouch: true });
  await page.locator("#printed").waitFor();
  for (const selector of ["#examples", "#share", "#download", "canvas", "input[type=range]", "#editor"]) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    assert.ok(x >= 0 && x + width <= viewport.width && y + height <= viewport.height + 1 && Math.min(width, height) >= 36, selector);
  }
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), viewport.width);

  await page.keyboard.insertText("\n".repeat(40));
  await page.setViewportSize({ ...viewport, height: 300 });
  await page.keyboard.insertText("Circle {");
  await page.locator("#errors").waitFor();
  await until(page, 'document.querySelector(".cm-activeLine").getBoundingClientRect().bottom <= innerHeight');
  assert.equal((await page.locator("#editor").boundingBox()).width, viewport.width);
});
