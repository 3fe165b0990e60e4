// Loads the parts of the engine, as `base/parts.rs` asks for them.

import { download } from "./download.ts";

export class PartError extends Error {}

let core: WebAssembly.Exports;
/** Files by their addresses, and the modules that they carry by their numbers. A second load would reset their data. */
const loaded = new Set<string | number>();

export function attachParts(exports: object): void {
  core = exports as WebAssembly.Exports;
}

/** Each file puts its own code and data into the engine. Then the engine's `callback` is told. */
export function loadPart(files: URL[], callback: number, data: number): void {
  for (const url of files.filter((it) => !loaded.has(it.href))) {
    const module = compiled(url);
    for (const section of WebAssembly.Module.customSections(module, "module")) {
      const number = new DataView(section).getUint16(0);
      if (!loaded.has(number)) add(number, new WebAssembly.Module(new Uint8Array(section, 2)));
    }
    add(url.href, module);
  }
  (core.__indirect_function_table as WebAssembly.Table).get(callback)(data, true);
}

function compiled(url: URL): WebAssembly.Module {
  const reply = download(url);
  if (reply?.status !== 200 || !WebAssembly.validate(reply.response)) throw new PartError(url.href);
  return new WebAssembly.Module(reply.response);
}

function add(name: string | number, module: WebAssembly.Module): void {
  new WebAssembly.Instance(module, { __wasm_split: core });
  loaded.add(name);
}
