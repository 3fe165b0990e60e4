import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const web = fileURLToPath(new URL("..", import.meta.url));
export const project = join(web, "../..");
export const target = join(project, "target");
export const splitter = ["--manifest-path", join(web, "splitter/Cargo.toml"), "--target-dir", join(target, "splitter")];
export const site = join(target, "site");
export const player = join(site, "player");
export const playground = join(site, "playground");

/**
 * Runs a program in the project's folder, and gives what it prints.
 * @param {string} program
 * @param {string[]} words
 * @returns {string}
 */
export function run(program, ...words) {
  try {
    return execFileSync(program, words, { cwd: project, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 28 });
  } catch {
    console.error(`error: \`${[program, ...words].join(" ")}\` has failed`);
    process.exit(1);
  }
}
