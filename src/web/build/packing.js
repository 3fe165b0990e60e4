// The splitter gives a module for each set of parts that share some code, and most of those are tiny.
// So that a part is a few requests and not sixty, its file carries the tiny ones, in custom sections.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const LARGEST_CARRIED = 50_000;
const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;

/**
 * Writes each part's files, and gives their names.
 * @param {Record<string, string[]>} modulesByPart Each part's own module is its last.
 * @param {string} folder
 * @returns {[string, string[]][]}
 */
export function packed(modulesByPart, folder) {
  const shared = [...new Set(Object.values(modulesByPart).flatMap((modules) => modules.slice(0, -1)))];
  /** @param {string} name */
  const read = (name) => withoutCustomSections(readFileSync(join(folder, `${name}.wasm`)));
  const large = shared.filter((name) => read(name).length > LARGEST_CARRIED);
  /** @param {string} name */
  const fileOf = (name) => `shared-${large.indexOf(name) + 1}.wasm`;
  large.forEach((name) => writeFileSync(join(folder, fileOf(name)), read(name)));

  return Object.entries(modulesByPart).map(([part, modules]) => {
    const others = modules.slice(0, -1);
    const carried = others.filter((name) => !large.includes(name)).map((name) => carrying(shared.indexOf(name), read(name)));
    const file = `${part.replaceAll("_", "-")}.wasm`;
    writeFileSync(join(folder, file), Buffer.concat([...modules.slice(-1).map(read), ...carried]));
    return [part, [...others.filter((name) => large.includes(name)).map(fileOf), file]];
  });
}

/**
 * As `worker/parts.ts` reads it: a section named "module", with a number of two bytes and then the module.
 * @param {number} number
 * @param {Buffer} module
 * @returns {Buffer}
 */
function carrying(number, module) {
  const contents = Buffer.concat([Buffer.from("\x06module"), Buffer.from([number >> 8, number & 0xff]), module]);
  const size = [0, 7, 14, 21].map((shift) => ((contents.length >> shift) & 0x7f) | (shift < 21 ? 0x80 : 0));
  return Buffer.concat([Buffer.from([CUSTOM_SECTION, ...size]), contents]);
}

/**
 * Those hold only names, for a debugger.
 * @param {Buffer} module
 * @returns {Buffer}
 */
function withoutCustomSections(module) {
  const kept = [module.subarray(0, HEADER_BYTES)];
  for (let at = HEADER_BYTES; at < module.length; ) {
    const start = at++;
    let size = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = module.readUInt8(at++);
      size |= (byte & 0x7f) << shift;
    }
    at += size;
    if (module[start] !== CUSTOM_SECTION) kept.push(module.subarray(start, at));
  }
  return Buffer.concat(kept);
}
