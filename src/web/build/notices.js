// The licences of what the built files hold.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { project, run, splitter, web } from "./paths.js";

/** Not source files that happen to have such a name. */
const LICENCE_FILE = /^(licen[sc]e|copying|notice)(?!.*\.(rs|c|h|js|ts|py)$)/i;
const NOT_BUILT_IN = /(^|[\\/])(tests?|examples|benches|node_modules)[\\/]/;

/** @returns {string} */
export function engineNotices() {
  const fonts = readFileSync(join(project, "src/scene/text/fonts/NOTICES.md"), "utf8");
  const grammars = run("cargo", "run", "--locked", ...splitter, "--bin", "grammar-notices");
  const crates = crateNotices("wasm32-unknown-unknown", ["--config", join(web, "cargo-config.toml")], ["--no-default-features"]);
  return [fonts, grammars, crates].join("\n");
}

/**
 * @param {string} triple
 * @param {string[]} cargo Cargo's own options.
 * @param {string[]} features
 * @returns {string}
 */
export function crateNotices(triple, cargo, features) {
  const tree = run("cargo", ...cargo, "tree", "--locked", "--target", triple, ...features, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const used = new Set(tree.split("\n").map((line) => line.split(" ").slice(0, 2).join(" ")));
  /** @type {{ packages: { name: string, version: string, license: string, authors: string[], repository: string | null, source: string | null, manifest_path: string }[] }} */
  const { packages } = JSON.parse(run("cargo", ...cargo, "metadata", "--locked", "--format-version", "1", "--filter-platform", triple));
  const crates = packages.filter(({ name, version, source }) => source && used.has(`${name} v${version}`));
  const libraries = crates.map(({ name, license, authors, repository, manifest_path }) => {
    const owners = `${authors.join(", ") || `the authors of ${name}`} (${repository})`;
    return { name: `${name} (${license})`, folder: dirname(manifest_path), declared: declaredText(license, owners) };
  });
  const standard = { name: "Rust's standard library (MIT OR Apache-2.0)", folder: null, declared: declaredText("MIT", "The Rust Project Contributors") };
  return notices([standard, ...libraries]);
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
  if (licence === "BSL-1.0") return `By ${owners}, under the Boost Software License 1.0, which asks for no notice with machine code.`;
  return licence.includes("Apache-2.0") ? read("LICENSE-APACHE") : undefined;
}

/**
 * Also those of the C libraries and fonts in it.
 * @param {string} folder
 * @returns {string[]}
 */
function licenceTexts(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => LICENCE_FILE.test(basename(path)) && !NOT_BUILT_IN.test(path));
  const files = paths.sort().map((path) => join(folder, path)).filter((file) => statSync(file).isFile());
  return [...new Set(files.map((file) => readFileSync(file, "utf8").trim()))];
}

/**
 * Each text stands once, under all that have it.
 * @param {{ name: string, folder: string | null, declared?: string }[]} libraries
 * @returns {string}
 */
export function notices(libraries) {
  /** @type {Map<string, string[]>} */
  const namesByText = new Map();
  for (const { name, folder, declared } of libraries) {
    const texts = folder ? licenceTexts(folder) : [];
    if (texts.length === 0 && declared) texts.push(declared);
    if (texts.length === 0) throw new Error(`${name} has no licence file`);
    for (const text of texts) {
      namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
    }
  }
  const sections = [...namesByText].map(([text, names]) => `## ${names.join(", ")}\n\n${text.replace(/^/gm, "    ")}\n`);
  return ["# Libraries\n", ...sections].join("\n");
}
