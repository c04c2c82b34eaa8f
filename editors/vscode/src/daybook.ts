/** Runs the daybook command. */

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { type Author, isAuthorList, isSessionList, isSessionTasks, type Session, type SessionTasks } from "./shapes";

export class NotFoundError extends Error {}

export class Daybook {
  constructor(private readonly command: string) {}

  sessions(): Promise<Session[]> {
    return this.json(["list", "--json"], isSessionList);
  }

  tasks(session: string): Promise<SessionTasks> {
    return this.json(["tasks", "--json", "--", session], isSessionTasks);
  }

  /** The sessions behind a line, counted from 1. daybook finds the repository from the file's full path. */
  why(file: string, line: number): Promise<Author[]> {
    return this.json(["why", "--json", "--", `${file}:${line}`], isAuthorList);
  }

  /** The session as one self-contained HTML page, for which no site need exist. */
  async page(session: string): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), "daybook-"));
    try {
      const file = join(folder, "session.html");
      await this.run(["export", "--no-strict", `--session=${session}`, `--output=${file}`]);
      return await readFile(file, "utf8");
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  private async json<T>(args: string[], isExpected: (value: unknown) => value is T): Promise<T> {
    const value = parsed(await this.run(args));
    if (!isExpected(value)) {
      throw new Error(`"${this.command} ${args[0]}" did not print the JSON that was expected. Try upgrading daybook.`);
    }
    return value;
  }

  private run(args: string[]): Promise<string> {
    const program = this.command.replace(/^~(?=[/\\])/, homedir);
    // Never in the workspace: Windows looks for a program in the current folder first.
    const options = { cwd: homedir(), maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
    return new Promise((resolve, reject) => {
      execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) {
          resolve(stdout);
        } else if (error.code === "ENOENT") {
          reject(new NotFoundError(`"${this.command}" was not found. Check the setting daybook.command.`));
        } else {
          // Warnings come first, and the reason last.
          const reason = stderr.trim().split(/\r?\n/).at(-1);
          reject(new Error(reason || `"${this.command}" failed (${error.code ?? error.signal}).`));
        }
      });
    });
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
