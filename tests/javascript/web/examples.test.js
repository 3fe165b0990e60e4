// Every example looks in a page as the command draws it. `ANIM` names the command.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { openSite, project, shownPixels } from "./site.js";

/** Sines and powers differ in their last bit, and a canvas rounds what is see-through. */
const MOST_DIFFERENCE = 2;
/** A browser knows a sound's length only to a 48,000th of a second, and what follows it moves by as much. */
const MOST_DIFFERENCE_WITH_SOUND = 8;
const SHARES_OF_THE_LENGTH = [0.35, 0.8];

const site = await openSite();
after(site.close);
const examples = JSON.parse(readFileSync(join(project, "target/site/playground/examples/index.json"), "utf8"));

test("only the example with a clip is left out of the playground", () => {
  const names = readdirSync(join(project, "examples"), { recursive: true, encoding: "utf8" });
  const left = names.filter((name) => /^(?!.*assets).*\.anim$/.test(name) && !examples.includes(name));
  assert.deepEqual(left, ["promos/reel.anim"]);
});

for (const example of examples) {
  test(example, async (t) => {
    const page = await site.pageWith(`<anim-player src="examples/${example}" style="max-width: none"></anim-player>`);
    const duration = Number(await page.evaluate("player.ready.then(() => player.duration)"));
    await page.evaluate("player.pause()");
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    for (const share of SHARES_OF_THE_LENGTH) {
      const time = Math.round(100 * share * (duration > 0 && duration < Infinity ? duration : 3)) / 100;
      const words = ["render", join(project, "examples", example), "--at", `${time}s`, "-o", "-", "--format", "rgba"];
      const [native] = await Promise.all([
        promisify(execFile)(process.env.ANIM, words, { encoding: "buffer", maxBuffer: 1 << 28 }),
        page.evaluate(`player.seek(${time})`),
      ]);
      site.files.set("/native.rgba", native.stdout);
      const [length, worst] = await page.evaluate(`(async () => {
        const native = new Uint8Array(await (await fetch("native.rgba")).arrayBuffer());
        const { data } = (${shownPixels})();
        const covered = (pixels, at) => (at % 4 === 3 ? pixels[at] : (pixels[at] * pixels[at | 3]) / 255);
        let worst = 0;
        for (let at = 0; at < data.length; at++) worst = Math.max(worst, Math.abs(covered(data, at) - covered(native, at)));
        return [data.length, worst];
      })()`);
      assert.equal(length, native.stdout.length);
      const hasSound = site.requests.some((path) => path.endsWith(".ogg"));
      assert.ok(worst <= (hasSound ? MOST_DIFFERENCE_WITH_SOUND : MOST_DIFFERENCE), `a channel differs by ${worst} at ${time}s`);
      if (worst > 0) t.diagnostic(`it differs by ${worst} at ${time}s`);
    }
    assert.deepEqual(await page.evaluate('[...said("error"), ...said("warning")]'), []);
    assert.deepEqual(site.pageErrors, []);
  });
}
