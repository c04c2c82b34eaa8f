import * as vscode from "vscode";
import { Daybook } from "./daybook";
import { type Row, reasonOf } from "./rows";
import { SessionTree } from "./tree";
import { choicesOf } from "./why";

export function activate(context: vscode.ExtensionContext): void {
  const tree = new SessionTree(daybook);
  context.subscriptions.push(
    tree,
    vscode.commands.registerCommand("daybook.refresh", () => tree.refresh()),
    vscode.commands.registerCommand("daybook.openSession", openSession),
    vscode.commands.registerCommand("daybook.openSetting", openSetting),
    vscode.commands.registerCommand("daybook.why", why),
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
  if (row?.session) {
    await showPage(row.session, row.label, { viewId: "daybook.sessions" });
  }
}

async function why(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    return;
  }
  if (editor.document.isDirty) {
    await vscode.window.showInformationMessage("Save the file first: daybook reads the line from the disk.");
    return;
  }
  const [file, line] = [editor.document.uri.fsPath, editor.selection.active.line + 1];
  const location = vscode.ProgressLocation.Window;
  try {
    const authors = await vscode.window.withProgress({ location, title: "daybook" }, () => daybook().why(file, line));
    if (authors.length === 0) {
      await vscode.window.showInformationMessage(`No session is known for line ${line}.`);
      return;
    }
    const options = { title: `Why is line ${line} here?`, placeHolder: "Pick a session to open its page" };
    const choice = await vscode.window.showQuickPick(choicesOf(authors), options);
    if (choice) {
      await showPage(choice.session, choice.title, location);
    }
  } catch (error) {
    await showFailure("daybook could not look this line up.", error);
  }
}

async function showPage(session: string, title: string, location: vscode.ProgressOptions["location"]): Promise<void> {
  try {
    const html = await vscode.window.withProgress({ location }, () => daybook().page(session));
    // The page's own Content-Security-Policy admits only its own script.
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("daybook.session", title, vscode.ViewColumn.Active, options);
    panel.webview.html = html;
  } catch (error) {
    await showFailure("daybook could not make this session's page.", error);
  }
}

/** A notification would turn Markdown links in the reason into buttons; a dialog's detail is plain text. */
async function showFailure(message: string, error: unknown): Promise<void> {
  await vscode.window.showErrorMessage(message, { modal: true, detail: reasonOf(error) });
}
