// Prints each stretch of the script on stdin that the TextMate grammar colours, with the first word of its scope.

import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../../grammar/vscode/anim.tmLanguage.json").toString()),
});
const grammar = await registry.loadGrammar("source.anim");

let state = textmate.INITIAL;
for (const line of readFileSync(0, "utf8").split("\n")) {
  const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
  state = ruleStack;
  const stretches = [];
  for (const { startIndex, endIndex, scopes } of tokens) {
    const scope = scopes.at(-1).split(".")[0];
    if (stretches.at(-1)?.scope !== scope) stretches.push({ scope, text: "" });
    stretches.at(-1).text += line.slice(startIndex, endIndex);
  }
  for (const { scope, text } of stretches) {
    if (scope !== "source") console.log(text, scope);
  }
}
