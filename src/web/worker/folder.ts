import { download } from "./download.ts";

/** The bytes, null if the server has no such file, or why it could not be fetched. */
type File = Uint8Array<ArrayBuffer> | null | string;

/** The files below a script's folder. Each is fetched once, so that every replay sees the same. */
export class Folder {
  readonly scriptName: string;
  #script: URL;
  readonly #files = new Map<string, File>();

  constructor(readonly url: string) {
    this.#script = new URL(url);
    const last = this.#hasAddress ? this.#script.pathname.split("/").at(-1) : "";
    this.scriptName = decoded(last ?? "").replace(/[/\\]|^\.+$/g, "_") || "script.anim";
  }

  /** The engine has checked that `path` holds only names. */
  file(path: string): File {
    if (!this.#files.has(path)) this.#files.set(path, this.#fetch(path));
    return this.#files.get(path) ?? null;
  }

  get #hasAddress(): boolean {
    return !["data:", "blob:", "about:"].includes(this.#script.protocol);
  }

  #fetch(path: string): File {
    const isScript = path === this.scriptName;
    if (!isScript && !this.#hasAddress) return "the script has a `data:` or `blob:` address, and so no folder; serve it as a file, beside its own";
    // Some servers would take it for a slash, and so for a way out of the folder.
    if (path.includes("\\")) return "folders are parted by `/`, and not by `\\`";
    const relative = path.split("/").map(encodeURIComponent).join("/");
    const reply = download(isScript ? this.#script : new URL(`./${relative}`, this.#script));
    if (!reply) return "the server cannot be reached, or does not let this page read it";
    if (isScript) this.#script = new URL(reply.responseURL || this.#script);
    else if (!reply.responseURL.startsWith(new URL(".", this.#script).href)) return "the server redirects it out of the script's folder";
    if (reply.status === 404) return null;
    if (reply.status !== 200) return `the server answers ${reply.status}`;
    // Many servers send their front page in place of a file that is missing.
    const isPage = reply.getResponseHeader("content-type")?.startsWith("text/html");
    if (isPage && !/\.html?$/i.test(path)) return "the server sends a web page in its place";
    return new Uint8Array(reply.response as ArrayBuffer);
  }
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
