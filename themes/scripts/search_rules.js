// The rules of search. `render/search.py` has the same, and one table of cases tests both.
const searchRules = (() => {
  const [EXACT, TOGETHER, APART] = [0, 1, 2];  // the words as typed, all in one text, or spread over a session
  const IGNORED = /["“”„‟«»＂'‘’‚‛‹›ʼ´＇`*\u0300-\u036f]/g;
  const LETTERS = { ς: "σ", ø: "o", ł: "l", đ: "d", ß: "ss" };
  const TERM = /["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)/g;
  const FROM_START = ["id", "date"];  // or a short word or number would match one by chance
  const MOST_MATCHES = 3;

  const letters = (text) => text.replace(IGNORED, "").normalize("NFKD").replace(IGNORED, "").toLowerCase()
    .replace(/[ςøłđß]/g, (letter) => LETTERS[letter]);
  const fold = (text) => letters(text).replace(/\s{2,}|[^\S ]/g, " ").trim();

  function parse(typed) {
    const terms = [...typed.matchAll(TERM)].map(([, phrase, word]) => fold(phrase ?? word));
    return { typed, whole: fold(typed), terms: [...new Set(terms.filter(Boolean))] };
  }

  // A text's rank, and the terms that it holds.
  function test(query, kind, folded) {
    const holds = (term) => FROM_START.includes(kind) ? folded.startsWith(term) : folded.includes(term);
    const held = query.terms.filter(holds);
    return [held.length < query.terms.length ? APART : holds(query.whole) ? EXACT : TOGETHER, held];
  }

  // Where a text holds the words as typed, or else each of them: [from, to], in order and not overlapping.
  function spans(query, text) {
    const [starts, ends, units] = [[], [], []];
    let at = 0;
    for (const character of text) {
      const plain = letters(character);
      if (!plain && /\p{M}/u.test(character) && ends.length) ends[ends.length - 1] = at + character.length;
      for (const unit of plain.replace(/\s/g, " ").split("")) {
        if (unit === " " && units.at(-1) === " ") continue;
        units.push(unit);
        starts.push(at);
        ends.push(at + character.length);
      }
      at += character.length;
    }
    const [folded, found, joined] = [units.join(""), [], []];
    for (const term of folded.includes(query.whole) ? [query.whole] : query.terms) {
      for (let from = folded.indexOf(term); from >= 0; from = folded.indexOf(term, from + term.length)) {
        found.push([starts[from], ends[from + term.length - 1]]);
      }
    }
    for (const span of found.sort(([a], [b]) => a - b)) {
      const last = joined.at(-1);
      if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
      else joined.push(span);
    }
    return joined;
  }

  // Give it every text, the latest day's first.
  class Ranking {
    #sessions = new Map();
    exact = 0;  // how many results no earlier day can outrank

    constructor(query) { this.query = query; }

    add(entry) {
      const [rank, held] = test(this.query, entry.kind, entry.folded);
      if (!held.length) return;
      const id = entry.session;
      if (!this.#sessions.has(id)) this.#sessions.set(id, { id, rank: APART, missing: this.query.terms, matches: [] });
      const result = this.#sessions.get(id);
      const missing = result.missing.filter((term) => !held.includes(term));
      const isWanted = rank === APART ? missing.length < result.missing.length : result.matches.length < MOST_MATCHES;
      if (rank < result.rank) {
        Object.assign(result, { rank, matches: [entry] });
        if (rank === EXACT) this.exact += 1;
      } else if (rank === result.rank && isWanted) {
        if (!result.matches.some(({ kind, text }) => kind === entry.kind && text === entry.text)) result.matches.push(entry);
      }
      result.missing = missing;
    }

    get results() {
      const order = (a, b) => (a > b) - (a < b);
      return [...this.#sessions.values()].filter(({ missing }) => !missing.length)
        .sort((a, b) => a.rank - b.rank || order(b.matches[0].date, a.matches[0].date) || order(a.id, b.id));
    }
  }

  return { EXACT, fold, parse, test, spans, Ranking };
})();
