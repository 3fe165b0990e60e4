// The licences of what the built files hold.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

import { project, run, splitter, web } from "./paths.js";

/** @returns {string} */
export function rustNotices() {
  const cargo = ["--config", join(web, "cargo-config.toml")];
  const tree = run("cargo", ...cargo, "tree", "--locked", "--no-default-features", "--edges", "normal,no-proc-macro", "--prefix", "none");
  const used = new Set(tree.split("\n").map((line) => line.split(" ").slice(0, 2).join(" ")));
  /** @type {{ packages: { name: string, version: string, license: string, authors: string[], repository: string | null, source: string | null, manifest_path: string }[] }} */
  const { packages } = JSON.parse(run("cargo", ...cargo, "metadata", "--locked", "--format-version", "1", "--filter-platform", "wasm32-unknown-unknown"));
  const crates = packages.filter(({ name, version, source }) => source && used.has(`${name} v${version}`));
  const fonts = readFileSync(join(project, "src/scene/text/fonts/NOTICES.md"), "utf8");
  const libraries = notices(crates.map(({ name, license, authors, repository, manifest_path }) => {
    const owners = `${authors.join(", ") || `the authors of ${name}`} (${repository})`;
    return { name: `${name} (${license})`, folder: dirname(manifest_path), declared: declaredText(license, owners) };
  }));
  const grammars = run("cargo", "run", "--locked", ...splitter, "--bin", "grammar-notices");
  return [fonts, grammars, libraries].join("\n");
}

/**
 * For a crate that names its licence, and has no file of it.
 * @param {string} licence
 * @param {string} owners
 * @returns {string | undefined}
 */
function declaredText(licence, owners) {
  /** @param {string} file */
  const read = (file) => readFileSync(join(project, file), "utf8").trim();
  if (licence.includes("MIT")) return read("LICENSE-MIT").replace(/^Copyright.*/m, `Copyright (c) ${owners}`);
  return licence.includes("Apache-2.0") ? read("LICENSE-APACHE") : undefined;
}

/**
 * Each text stands once, under all that have it.
 * @param {{ name: string, folder: string, declared?: string }[]} libraries
 * @returns {string}
 */
export function notices(libraries) {
  /** @type {Map<string, string[]>} */
  const namesByText = new Map();
  for (const { name, folder, declared } of libraries) {
    const files = readdirSync(folder).filter((file) => /^(licen[sc]e|copying|notice|acknowledg)/i.test(file)).map((file) => join(folder, file));
    const texts = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "utf8").trim());
    if (texts.length === 0 && declared) texts.push(declared);
    if (texts.length === 0) throw new Error(`${name} has no licence file`);
    for (const text of texts) {
      namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
    }
  }
  const sections = [...namesByText].map(([text, names]) => `## ${names.join(", ")}\n\n${text.replace(/^/gm, "    ")}\n`);
  return ["# Libraries\n", ...sections].join("\n");
}
