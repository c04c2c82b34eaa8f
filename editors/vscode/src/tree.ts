/** The Sessions view. Labels and hovers are strings, never Markdown, so text from logs stays text. */

import * as vscode from "vscode";
import { type Daybook, NotFoundError } from "./daybook";
import { failureRow, projectRows, type Row, taskGroups } from "./rows";

const LIST_ADVICE = 'daybook failed. Run "daybook list" in a terminal to see all that it says, then refresh.';

export class SessionTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("daybook.sessions", {
    treeDataProvider: this,
    showCollapseAll: true,
  });

  constructor(private readonly daybook: () => Daybook) {}

  refresh(): void {
    this.changed.fire();
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      id: row.id,
      label: row.label,
      description: row.description,
      tooltip: row.tooltip,
      iconPath: row.icon ? new vscode.ThemeIcon(row.icon) : undefined,
      contextValue: row.session ? "session" : undefined,
      collapsibleState: row.session ? Collapsed : row.children ? Expanded : None,
    };
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (!row) {
      return this.projects();
    }
    return row.session ? this.tasks(row.session) : (row.children ?? []);
  }

  private async projects(): Promise<Row[]> {
    try {
      const rows = projectRows(await this.daybook().sessions());
      this.show(rows.length ? "ready" : "empty");
      return rows;
    } catch (error) {
      const isMissing = error instanceof NotFoundError;
      this.show(isMissing ? "missing" : "failed");
      return isMissing ? [] : [failureRow(error, LIST_ADVICE)];
    }
  }

  private async tasks(session: string): Promise<Row[]> {
    try {
      return taskGroups(await this.daybook().tasks(session));
    } catch (error) {
      return [failureRow(error, `Run "daybook tasks ${session}" in a terminal, then refresh.`)];
    }
  }

  /** What a tree with no rows says is under `viewsWelcome` in package.json. */
  private show(state: "ready" | "empty" | "missing" | "failed"): void {
    this.view.message = state === "failed" ? LIST_ADVICE : undefined;
    void vscode.commands.executeCommand("setContext", "daybook.state", state);
  }
}
