// The playground. Its address always holds its script, so a reload or the Back button loses nothing.

import "../player/index.ts";

import { make } from "../player/dom.ts";
import type { AnimPlayer } from "../player/element.ts";
import { download } from "./downloads.ts";
import { makeEditor, replaceText } from "./editor.ts";
import { animLanguage } from "./language.ts";
import { fromFragment, toFragment } from "./link.ts";
import { clear, element, notify, showPrinted, showProblem } from "./messages.ts";

const RUN_DELAY_MS = 250;
const FIRST_SCRIPT = `// Change anything, and the picture follows.
Stage { background: #10141c }

var dots = for (i in [0..<9]) show(Circle {
    x: 160 + i * 80, y: 400, radius: 26
    fill: hsl(345 + i * 16, 1, 0.68)
})

stagger (70ms) {
    for (dot in dots) {
        dot.y => 140 tween QUAD_OUT dur 500ms
        dot.y => 400 tween BOUNCE_OUT dur 1.2s
    }
}.repeat(INFINITY)
`;

const player = element<AnimPlayer>("anim-player");
const menu = element<HTMLSelectElement>("#examples");
const formats = element<HTMLSelectElement>("#download");
const examples: Promise<string[]> = fetch("examples/index.json").then((reply) => reply.json()).catch(() => []);

/** The example that the script was made from, and its text. */
let origin: { path: string; text: string } | null = null;
let runTimer = 0;
/** While the messages are still those of the script before, what has been printed since. */
let printedSince: string | null = null;

const url = () => new URL(`examples/${origin?.path ?? "script.anim"}`, location.href).href;
const text = () => editor.state.doc.toString();
const editor = makeEditor(element("#editor"), animLanguage(url), () => {
  clearTimeout(runTimer);
  runTimer = setTimeout(() => {
    run();
    void keepInAddress();
  }, RUN_DELAY_MS);
});

function run(): void {
  clearTimeout(runTimer);
  printedSince = "";
  player.src = url();
  player.source = text();
}

async function keepInAddress(): Promise<void> {
  const before = location.hash;
  const fragment = await toFragment({ example: origin?.path ?? null, text: text() === origin?.text ? null : text() });
  if (location.hash === before) history.replaceState(null, "", fragment);
}

async function openAddress(): Promise<void> {
  clearTimeout(runTimer);
  const fragment = location.hash;
  const linked = await fromFragment(fragment).catch(() => null);
  const path = (await examples).find((known) => known === linked?.example);
  const reply = path ? await fetch(`examples/${path}`).catch(() => null) : null;
  const example = path && reply?.ok ? { path, text: await reply.text() } : null;
  if (location.hash !== fragment) return;
  if (!linked) notify("This link is damaged or cut short, so its script cannot be read.");
  else if (linked.example && !example) notify(`The example ${linked.example} cannot be loaded.`);
  origin = example;
  menu.value = origin?.path ?? "";
  replaceText(editor, linked?.text ?? origin?.text ?? FIRST_SCRIPT);
  run();
}

/** So that nothing flickers, the old messages stay until the new script has something to say. */
function dropOldMessages(): void {
  if (printedSince === null) return;
  clear("error", "warning", "printed");
  showPrinted(printedSince);
  printedSince = null;
}

player.addEventListener("load", () => {
  printedSince = "";
  dropOldMessages();
});
for (const type of ["error", "warning"] as const) {
  player.addEventListener(type, (event) => {
    event.preventDefault();
    dropOldMessages();
    showProblem(event.detail);
  });
}
player.addEventListener("print", (event) => {
  event.preventDefault();
  showPrinted(event.detail);
  if (printedSince !== null) printedSince += event.detail;
});

menu.addEventListener("change", async () => {
  const path = menu.value;
  clearTimeout(runTimer);
  if (text() !== FIRST_SCRIPT) await keepInAddress();
  location.hash = path ? await toFragment({ example: path, text: null }) : "";
});

formats.addEventListener("change", () => {
  const stem = origin?.path.replace(/^.*\/|\.anim$/g, "") ?? "animation";
  if (formats.value) void download({ url: url(), text: text() }, stem, formats.value);
  formats.value = "";
});

element("#share").addEventListener("click", async () => {
  await keepInAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It holds the whole script.");
  } catch {
    notify("Copy the page's address: it holds the whole script.");
  }
});

addEventListener("hashchange", () => void openAddress());
void openAddress();
void examples.then((paths) => {
  const groups = new Map<string, HTMLOptGroupElement>();
  for (const path of paths) {
    const [name = "", folder = "examples"] = path.replace(/\.anim$/, "").split("/").reverse();
    const group = groups.get(folder) ?? menu.appendChild(make("optgroup", { label: folder }));
    groups.set(folder, group);
    group.append(make("option", { value: path }, name));
  }
});
