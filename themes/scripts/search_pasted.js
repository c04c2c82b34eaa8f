// Recognises what people paste: hashes, pull requests and paths. `render/search/terms.py` does the same.
// Every text that matches a term holds its `text`. `pattern` finds any mention of what was pasted, and `itself` matches
// `kind: text` if that is the very thing.
const searchPasted = (() => {
  const PULL_PATH = "(?:pulls?|pull-requests|(?:-/)?merge_requests)";
  const PULL_ADDRESS = new RegExp(`^(?:https?://)?[^/]+\\.[^/]+/(.+?)/${PULL_PATH}/([0-9]+)(?:[/?#].*)?$`);
  const PULL = /^(?:(?:pr|pull request) ?#?|([^ #]+\/[^ #]+)?#)([0-9]+)$/;
  const HASH = /^(?:https?:\/\/.+\/commits?\/)?((?=[a-f]*[0-9])[0-9a-f]{7,64})(?:[?#].*)?$/;
  const PATH = /^((?:\.\.?\/)*)(.+?)(:[0-9]+(?:[:-][0-9]+)?|#l[0-9]+(?:-l[0-9]+)?)?$/;
  const EXTENSION = /\.[a-z][a-z0-9]*$/;
  const ROOTED = /^(?:[/~]|[ab]\/|[a-z]:\/|https?:\/\/)/;

  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const term = (text, mention, itself) => ({ text, pattern: new RegExp(mention), itself: new RegExp(`^(?:${itself})`) });

  function pull(repository, number) {
    const end = `${number}(?![0-9a-z])`;
    // A merge often names no repository, so its entry may or may not be the one meant.
    const mention = repository
      ? `(?:(?<![a-z0-9_-])${repository}(?:#|/${PULL_PATH}/)|^#)${end}`
      : `(?:#|(?<![a-z0-9])(?:pr ?|pr [a-z]+ |pull request |${PULL_PATH}/))${end}`;
    return { ...term(number, mention, `pull request: ${repository || "[^ ]*"}#${end}`), isPull: true };
  }

  function hash(full) {
    const starts = Array.from({ length: full.length - 6 }, (_, cut) => full.slice(0, full.length - cut)).join("|");
    const short = full.slice(0, 7);
    return term(short, `${full}|(?<![0-9a-z])(?:${starts})(?![0-9a-z])`, `commit: ${short}|id: ${full}`);
  }

  // Files are listed from their project's root, which may be any folder of an absolute path.
  function file(path, typed, isFromRoot) {
    const [parts, whole] = [path.split("/"), escape(path)];
    const ends = ROOTED.test(path) ? parts.slice(1).map((_, at) => escape(parts.slice(at + 1).join("/"))) : [];
    const mention = [escape(typed), whole, ...ends.map((end) => `^${end}$`)].join("|");
    const itself = [isFromRoot ? whole : `(?:.*/)?${whole}`, ...ends.length > 1 ? ends.slice(0, -1) : ends].join("|");
    return term(parts.at(-1), mention, `file: (?:${itself})$`);
  }

  // The term for a folded word that was not in quotes.
  function termOf(word) {
    const bare = word.replace(/^[(<[]+|[)>\],.;:]+$/g, "");
    const [, repository = "", number] = bare.match(PULL_ADDRESS) ?? bare.match(PULL) ?? [];
    if (number) return pull(escape(repository), number);
    if (HASH.test(bare)) return hash(bare.match(HASH)[1]);
    const [, dots, path = "", line] = bare.replaceAll("\\", "/").match(PATH) ?? [];
    const isPath = dots || EXTENSION.test(path) || (line && /[a-z]/.test(path) && path.includes("/"));
    return isPath ? file(path, word, dots === "./") : { text: word };
  }

  return { escape, termOf };
})();
