/** Words the answer to "Why is this line here?" as a list to pick from. */

import type { Author } from "./shapes";

export interface Choice {
  session: string;
  title: string;
  label: string;
  description: string;
  detail: string;
}

export function choicesOf(authors: Author[]): Choice[] {
  return authors.map(({ id, headline, date, reason, turn }) => ({
    session: id,
    title: headline,
    label: withoutIcons(headline),
    description: date,
    detail: withoutIcons(turn?.prompt ? `${reason} Prompt: ${turn.prompt}` : reason),
  }));
}

/** A list draws `$(name)` as an icon, and a prompt may well hold a shell's `$(date)`. */
function withoutIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}
