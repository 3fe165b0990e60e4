// A script in the part of an address after `#`, which a browser sends to no server.

/** As the engine's limit on a source. */
const MOST_BYTES = 32 << 20;

export interface Linked {
  /** The example that it is, or was made from, which decides where its files are. */
  example: string | null;
  /** Null if it is as the example. */
  text: string | null;
}

export async function toFragment({ example, text }: Linked): Promise<string> {
  const fields = example === null ? [] : [`example=${encodeURI(example)}`];
  if (text !== null) {
    const packed = new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate")));
    const letters = Array.from(new Uint8Array(await packed.arrayBuffer()), (byte) => String.fromCharCode(byte));
    fields.push(`script=${btoa(letters.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`);
  }
  return `#${fields.join("&")}`;
}

/** Rejects if the link is damaged or cut short. */
export async function fromFragment(fragment: string): Promise<Linked> {
  const fields = new URLSearchParams(fragment.slice(1));
  const script = fields.get("script");
  return { example: fields.get("example"), text: script === null ? null : await unpacked(script) };
}

function unpacked(script: string): Promise<string> {
  const bytes = Uint8Array.from(atob(script.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  let length = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      length += chunk.length;
      if (length > MOST_BYTES) throw new RangeError("the script is too long");
      output.enqueue(chunk);
    },
  });
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
}
