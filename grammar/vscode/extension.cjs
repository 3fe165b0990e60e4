const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  /** @type {string} */
  const command = vscode.workspace.getConfiguration("anim").get("path", "anim");
  client = new LanguageClient("anim", { command, args: ["lsp"] }, { documentSelector: [{ language: "anim" }] });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
