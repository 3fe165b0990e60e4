// Makes the npm package of `<anim-player>`.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { engineNotices } from "./notices.js";
import { player, project, run, web } from "./paths.js";

/** @type {import("esbuild").BuildOptions} */
export const BUNDLING = { bundle: true, format: "esm", minify: true, target: "es2022", logLevel: "warning" };

/**
 * @param {import("./engine.js").Engine} engine
 * @returns {Promise<void>}
 */
export async function buildPlayer({ folder, files }) {
  await build({
    ...BUNDLING,
    entryPoints: { "anim-player": join(web, "player/index.ts"), worker: join(web, "worker/main.ts") },
    outdir: player,
    // wasm-bindgen names a module again for each thing that it imports.
    logOverride: { "duplicate-object-key": "silent" },
    loader: { ".css": "text" },
    alias: {
      "anim:engine": join(folder, "engine.js"),
      "anim:host": join(web, "worker/host.ts"),
      "anim:parts": join(web, "worker/parts.ts"),
    },
  });
  copyFileSync(join(folder, "engine_bg.wasm"), join(player, "engine.wasm"));
  files.forEach((file) => copyFileSync(join(folder, file), join(player, file)));
  run(process.execPath, join(web, "node_modules/typescript/bin/tsc"), "--project", join(web, "player"), "--outDir", join(player, "types"));

  for (const file of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(project, file), join(player, file));
  copyFileSync(join(web, "player/README.md"), join(player, "README.md"));
  writeFileSync(join(player, "NOTICES.md"), engineNotices());
  const version = readFileSync(join(project, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m)?.[1];
  const manifest = {
    name: "anim-player",
    version,
    description: "<anim-player>, a custom element that plays anim scripts",
    license: "MIT OR Apache-2.0",
    type: "module",
    exports: { ".": { types: "./types/player/index.d.ts", default: "./anim-player.js" }, "./*": "./*" },
  };
  writeFileSync(join(player, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}
