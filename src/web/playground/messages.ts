// What the page says: errors, warnings and printing under the picture, and a passing notice. All of it stays text.

import type { Problem } from "../worker/protocol.ts";

const MOST_LETTERS = 20_000;
const NOTICE_MS = 5000;

export function element<Type extends HTMLElement>(selector: string): Type {
  return document.querySelector(selector) as Type;
}

const panes = { error: element("#errors"), warning: element("#warnings"), printed: element("#printed") };
const notice = element("#notice");
let noticeTimer = 0;

export function showProblem({ severity, report }: Problem): void {
  const known = panes[severity].textContent ?? "";
  if (known.includes(report) || known.length > MOST_LETTERS) return;
  panes[severity].textContent = known ? `${known}\n\n${report}` : report;
}

export function showPrinted(text: string): void {
  panes.printed.textContent = (panes.printed.textContent + text).slice(-MOST_LETTERS);
}

export function clear(...names: (keyof typeof panes)[]): void {
  names.forEach((name) => panes[name].replaceChildren());
}

/** With `onCancel` it has a button, and stays until the next notice. */
export function notify(text: string, onCancel?: () => void): void {
  const button = element<HTMLButtonElement>("#notice button");
  element("#notice span").textContent = text;
  button.hidden = !onCancel;
  button.onclick = onCancel ?? null;
  notice.hidden = false;
  clearTimeout(noticeTimer);
  if (!onCancel) noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}
