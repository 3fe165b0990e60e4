import { make } from "../player/dom.ts";
import { AnimError, Engine } from "../player/engine.ts";
import type { Script } from "../worker/protocol.ts";
import { notify, showProblem } from "./messages.ts";

const SECONDS_IF_ENDLESS = 10;

let exporter: Engine | null = null;

/** `format` is the file's extension. An export that is under way is given up. */
export async function download(script: Script, stem: string, format: string): Promise<void> {
  const name = `${stem}.${format}`;
  if (format === "anim") return save(name, script.text ?? "");
  exporter?.stop();
  const engine = (exporter = new Engine());
  const cancel = () => {
    engine.stop();
    notify(`${name} was not made.`);
  };
  engine.onProgress = (share) => notify(`Making ${name}: ${Math.floor(share * 100)}%`, cancel);
  engine.onProgress(0);
  try {
    const { end } = await engine.request("measure", script);
    const { bytes, warnings } = await engine.request("exportAs", script, format, end === null ? SECONDS_IF_ENDLESS : null);
    warnings.forEach(showProblem);
    save(name, bytes);
    const size = `${Math.ceil(bytes.length / 1000).toLocaleString("en")} kB`;
    notify(`${name} has ${size}.${end === null ? ` The scene is endless, so these are its first ${SECONDS_IF_ENDLESS} seconds.` : ""}`);
  } catch (error) {
    if (!(error instanceof AnimError)) return;
    error.problems.forEach(showProblem);
    notify(`Cannot make ${name}: ${error.message}`);
  } finally {
    engine.stop();
  }
}

function save(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
