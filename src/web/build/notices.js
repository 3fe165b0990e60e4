// The licences of what the built files hold.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

import { project, run, web } from "./paths.js";

/** @returns {string} */
export function rustNotices() {
  const cargo = ["--config", join(web, "cargo.toml")];
  const tree = run("cargo", ...cargo, "tree", "--locked", "--no-default-features", "--edges", "normal,no-proc-macro", "--prefix", "none");
  const used = new Set(tree.split("\n").map((line) => line.split(" ").slice(0, 2).join(" ")));
  /** @type {{ packages: { name: string, version: string, license: string, source: string | null, manifest_path: string }[] }} */
  const { packages } = JSON.parse(run("cargo", ...cargo, "metadata", "--locked", "--format-version", "1", "--filter-platform", "wasm32-unknown-unknown"));
  const crates = packages.filter(({ name, version, source }) => source && used.has(`${name} v${version}`));
  const fonts = readFileSync(join(project, "src/scene/text/fonts/NOTICES.md"), "utf8");
  const libraries = notices(crates.map((it) => ({ name: `${it.name} (${it.license})`, folder: dirname(it.manifest_path) })));
  return `${fonts}\n${libraries}`;
}

/**
 * Each text stands once, under all that have it.
 * @param {{ name: string, folder: string }[]} libraries
 * @returns {string}
 */
export function notices(libraries) {
  /** @type {Map<string, string[]>} */
  const namesByText = new Map();
  for (const { name, folder } of libraries) {
    const files = readdirSync(folder).filter((file) => /^(licen[sc]e|copying|notice|acknowledg)/i.test(file)).map((file) => join(folder, file));
    const texts = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8").trim());
    for (const text of texts.length > 0 ? texts : ["Its package has no licence file."]) {
      namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
    }
  }
  const sections = [...namesByText].map(([text, names]) => `## ${names.join(", ")}\n\n${text.replace(/^/gm, "    ")}\n`);
  return ["# Libraries\n", ...sections].join("\n");
}
