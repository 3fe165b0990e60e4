/** The engine cannot wait for a promise, and a worker may wait like this without holding up its page. */
export function download(url: URL): XMLHttpRequest | null {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
    return request;
  } catch {
    return null;
  }
}
