import * as vscode from "vscode";
import { Daybook } from "./daybook";
import { type Row, reasonOf } from "./rows";
import { SessionTree } from "./tree";

export function activate(context: vscode.ExtensionContext): void {
  const tree = new SessionTree(daybook);
  context.subscriptions.push(
    tree,
    vscode.commands.registerCommand("daybook.refresh", () => tree.refresh()),
    vscode.commands.registerCommand("daybook.openSession", openSession),
    vscode.commands.registerCommand("daybook.openSetting", openSetting),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("daybook.command")) {
        tree.refresh();
      }
    }),
  );
}

function daybook(): Daybook {
  return new Daybook(vscode.workspace.getConfiguration("daybook").get<string>("command") || "daybook");
}

/** The setting belongs to a machine, so a remote window does not list it among the user's. */
async function openSetting(): Promise<void> {
  const command = vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings";
  await vscode.commands.executeCommand(command, { query: "daybook.command" });
}

async function openSession(row?: Row): Promise<void> {
  const session = row?.session;
  if (!session) {
    return;
  }
  try {
    const progress = { location: { viewId: "daybook.sessions" } };
    const html = await vscode.window.withProgress(progress, () => daybook().page(session));
    // The page's own Content-Security-Policy admits only its own script.
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("daybook.session", row.label, vscode.ViewColumn.Active, options);
    panel.webview.html = html;
  } catch (error) {
    // A notification would turn Markdown links in the reason into buttons; a dialog's detail is plain text.
    await vscode.window.showErrorMessage("daybook could not make this session's page.", {
      modal: true,
      detail: reasonOf(error),
    });
  }
}
