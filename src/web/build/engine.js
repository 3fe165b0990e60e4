// Compiles the crate to WebAssembly, and cuts that into the core and its parts.

import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { packed } from "./packing.js";
import { run, splitter, target, web } from "./paths.js";

const TRIPLE = "wasm32-unknown-unknown";

/**
 * @typedef {object} Engine
 * @property {string} folder Has the bindings `engine.js`, the core `engine_bg.wasm`, and the parts' files.
 * @property {string[]} files The names of the parts' files.
 */

/** @returns {Engine} */
export function buildEngine() {
  if (!existsSync(run("rustc", "--print", "target-libdir", "--target", TRIPLE).trim())) {
    console.error(`error: Rust cannot build for the web yet\n  help: run \`rustup target add ${TRIPLE}\``);
    process.exit(1);
  }
  // Cargo would take this in place of the flags in `cargo-config.toml`.
  delete process.env.RUSTFLAGS;
  const library = ["--lib", "--crate-type", "cdylib", "--no-default-features", "--profile", "web"];
  run("cargo", "--config", join(web, "cargo-config.toml"), "rustc", "--locked", "--target-dir", target, ...library);

  const folder = join(target, "engine");
  rmSync(folder, { recursive: true, force: true });
  const printed = run("cargo", "run", "--locked", ...splitter, "--", join(target, TRIPLE, "web/anim.wasm"), folder);
  const parts = packed(JSON.parse(printed), folder);
  writeFileSync(join(folder, "parts.js"), loaders(parts));
  return { folder, files: [...new Set(parts.flatMap(([, files]) => files))] };
}

/**
 * In place of the splitter's own, which cannot wait. A bundler finds files that are named in this way.
 * @param {[string, string[]][]} parts
 * @returns {string}
 */
function loaders(parts) {
  const lines = parts.map(([part, files]) => {
    const urls = files.map((file) => `new URL("./${file}", import.meta.url)`).join(", ");
    return `export const __wasm_split_load_${part} = (callback, data) => loadPart([${urls}], callback, data);`;
  });
  return ['import { loadPart } from "anim:parts";', ...lines].join("\n");
}
