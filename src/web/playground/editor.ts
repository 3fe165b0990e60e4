// CodeMirror, as an editor of scripts.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";

const theme = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "var(--code)" },
    ".cm-content": { padding: "12px 0 120px" },
    ".cm-gutters": { border: "0", background: "var(--panel)", color: "#5d667e" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 8px 0 12px" },
    ".cm-activeLine": { background: "#ffffff08" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#33406a" },
    ".cm-tooltip": { border: "1px solid var(--line)", borderRadius: "6px", background: "#1d2231" },
    ".cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "#33406a" },
    ".cm-completionDetail": { color: "var(--dim)", fontStyle: "normal" },
    ".cm-diagnostic": { maxWidth: "min(560px, 90vw)" },
  },
  { dark: true },
);

export function makeEditor(parent: Element, language: Extension, onChange: () => void): EditorView {
  const extensions = [
    lineNumbers(),
    history(),
    drawSelection(),
    highlightActiveLine(),
    bracketMatching(),
    closeBrackets(),
    indentUnit.of("    "),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Script" }),
    EditorState.languageData.of(() => [{ commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"', "`"] } }]),
    keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab]),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    EditorView.updateListener.of((update) => update.docChanged && onChange()),
    theme,
    language,
  ];
  const editor = new EditorView({ parent, extensions });
  // On a phone, an error or the keyboard takes some of its room.
  new ResizeObserver(() => editor.hasFocus && editor.dispatch({ scrollIntoView: true })).observe(parent);
  return editor;
}

/** It can be undone. */
export function replaceText(editor: EditorView, text: string): void {
  editor.dispatch({
    changes: { from: 0, to: editor.state.doc.length, insert: text },
    selection: { anchor: 0 },
    scrollIntoView: true,
    annotations: isolateHistory.of("full"),
  });
}
