// Highlighting, diagnostics and completion, all from the engine.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { linter, type Diagnostic } from "@codemirror/lint";
import { StateEffect, StateField, type Extension, type Text } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, type DecorationSet } from "@codemirror/view";

import { make } from "../player/dom.ts";
import { Engine, idleEngine } from "../player/engine.ts";
import type { Script } from "../worker/protocol.ts";

const CHECK_DELAY_MS = 400;

const recolor = StateEffect.define<DecorationSet>();

/** Between answers, the colours move with their text. */
const colors = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (known, { changes, effects }) => effects.find((it) => it.is(recolor))?.value ?? known.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function withCode(prose: string): HTMLElement {
  return make("div", {}, ...prose.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part)));
}

export function animLanguage(url: () => string): Extension {
  const script = (doc: Text): Script => ({ url: url(), text: doc.toString() });
  // Reading never runs a script. Checking does, so it may be slow, and is stopped when it is outdated.
  let readingEngine: Engine | null = null;
  let checker: Engine | null = null;
  const reader = () => (readingEngine && !readingEngine.hasStopped ? readingEngine : (readingEngine = new Engine()));
  let isHighlighting = false;

  async function highlight(view: EditorView): Promise<void> {
    if (isHighlighting) return;
    isHighlighting = true;
    const { doc } = view.state;
    const highlights = await reader().request("highlight", script(doc)).catch(() => []);
    isHighlighting = false;
    if (view.state.doc !== doc) return highlight(view);
    const marks = highlights.map(({ from, to, role }) => Decoration.mark({ class: `role-${role}` }).range(from, to));
    view.dispatch({ effects: recolor.of(Decoration.set(marks)) });
  }

  async function check(view: EditorView): Promise<Diagnostic[]> {
    checker = idleEngine(checker);
    const findings = await checker.request("check", script(view.state.doc)).catch(() => []);
    return findings.map(({ fix, ...finding }) => {
      if (fix === null) return finding;
      const apply = (view: EditorView, from: number, to: number) => view.dispatch({ changes: { from, to, insert: fix } });
      return { ...finding, actions: [{ name: fix.length > 0 && fix.length <= 24 ? `Write ${fix}` : "Fix", apply }] };
    });
  }

  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\d_]*|[\p{L}_\])]\./u)) return null;
    const found = await reader().request("complete", script(context.state.doc), context.pos).catch(() => null);
    if (!found) return null;
    const options = found.offers.map(({ label, insert, kind, detail, doc }) => {
      return { label, apply: insert, type: kind, detail: detail === label ? undefined : detail, info: doc ? () => withCode(doc) : undefined };
    });
    return { from: found.from, options, validFor: /^[\p{L}\d_]*$/u };
  }

  return [
    colors,
    ViewPlugin.define((view) => ({ update: ({ docChanged }) => void (docChanged && highlight(view)) })),
    linter(check, { delay: CHECK_DELAY_MS }),
    autocompletion({ override: [complete], icons: false }),
  ];
}
