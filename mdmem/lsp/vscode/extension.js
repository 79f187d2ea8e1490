// Starts `mdmem lsp`. Everything else is the server's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

// VS Code drops the symbols whose names do not hold the query, and sorts the rest by name.
async function provideWorkspaceSymbols(query, token, next) {
  const symbols = await next(query, token);
  symbols?.forEach((symbol, rank) => {
    symbol.name = `${query} ${String(rank + 1).padStart(2, "0")} · ${symbol.name}`;
  });
  return symbols;
}

// A list to choose from, where VS Code would show a notice with a button for each memory.
async function choose({ message, actions = [] }) {
  const titles = actions.map((action) => action.title);
  const title = await vscode.window.showQuickPick(titles, { placeHolder: message });
  return title ? { title } : null;
}

exports.activate = async (context) => {
  // The setting's scope is "machine", so a workspace cannot set it. The server starts in the
  // extension's folder, so that neither Windows nor a relative PATH finds a project's program.
  const command = vscode.workspace.getConfiguration("mdmem").get("path");
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  client = new LanguageClient("mdmem", "mdmem", server, {
    documentSelector: [{ scheme: "file" }],
    middleware: { provideWorkspaceSymbols },
  });
  await client.start();
  client.onRequest("window/showMessageRequest", choose);
};

exports.deactivate = () => client?.stop();
