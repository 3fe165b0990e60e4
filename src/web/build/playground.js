// Makes the playground's static files.

import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { notices } from "./notices.js";
import { player, playground, project, web } from "./paths.js";
import { BUNDLING } from "./player.js";

/** A script that names one of these needs ffmpeg. */
const CLIP = /\.(mp4|webm|mov)"/;

/** @returns {Promise<void>} */
export async function buildPlayground() {
  // Beside the player's files, which its code finds by its own address.
  const code = join(playground, "code");
  cpSync(player, code, { recursive: true, filter: (path) => !/types$|package\.json$|README\.md$/.test(path) });
  const { metafile } = await build({
    ...BUNDLING,
    absWorkingDir: web,
    entryPoints: { playground: join(web, "playground/main.ts") },
    outdir: code,
    loader: { ".css": "text" },
    metafile: true,
  });
  const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  writeFileSync(join(code, "NOTICES-editor.md"), notices([...packages].map((name) => ({ name, folder: join(web, "node_modules", name) }))));
  for (const file of ["index.html", "page.css"]) copyFileSync(join(web, "playground", file), join(playground, file));

  const examples = join(project, "examples");
  cpSync(examples, join(playground, "examples"), { recursive: true });
  const scripts = readdirSync(examples, { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".anim") && !path.includes("/assets/"))
    .filter((path) => !CLIP.test(readFileSync(join(examples, path), "utf8")));
  writeFileSync(join(playground, "examples/index.json"), JSON.stringify(scripts.sort()));
}
