// The rules of search. `render/search/` has the same in Python, and one table of cases tests both.
const searchRules = (() => {
  // The whole words as typed or the very thing pasted, a part of a longer word or a mere mention, all the terms in one
  // text, or the terms spread over a session.
  const [EXACT, CHANCE, TOGETHER, APART] = [0, 1, 2, 3];
  const IGNORED = /["“”„‟«»＂'‘’‚‛‹›ʼ´＇`*\u0300-\u036f]/g;
  const LETTERS = { ς: "σ", ø: "o", ł: "l", đ: "d", ß: "ss" };
  const TERM = /["“”„«»]([^"“”„«»]*)["“”„«»]?|((?:pr|pull\s+request)\s+#?[0-9]+[,.;:)]*(?!\S)|[^\s"“”„«»]+)/gi;
  const FROM_START = ["id", "date"];  // or a short word or number would match one by chance
  const MOST_MATCHES = 3;

  const letters = (text) => text.replace(IGNORED, "").normalize("NFKD").replace(IGNORED, "").toLowerCase()
    .replace(/[ςøłđß]/g, (letter) => LETTERS[letter]);
  const fold = (text) => letters(text).replace(/\s{2,}|[^\S ]/g, " ").trim();

  function parse(typed) {
    const all = [...typed.matchAll(TERM)].map(([, phrase, word]) => word ? searchPasted.termOf(fold(word)) : { text: fold(phrase) });
    const terms = [...new Map(all.map((term) => [`${term.pattern ?? term.text}`, term])).values()].filter((term) => term.text || term.pattern);
    const whole = fold(typed);
    const [before, after] = [/^[a-z0-9]/.test(whole) ? "(?<![a-z0-9])" : "", /[a-z0-9]$/.test(whole) ? "(?![a-z0-9])" : ""];
    const asWords = new RegExp(before + searchPasted.escape(whole) + after);
    return { typed, whole, terms, asWords, pasted: terms.filter((term) => term.itself) };
  }

  // A text's rank, and the terms that it holds.
  function test(query, kind, folded) {
    const holds = (text) => FROM_START.includes(kind) ? folded.startsWith(text) : folded.includes(text);
    const held = query.terms.filter(({ text, pattern }) => holds(text) && (!pattern || pattern.test(folded)));
    if (held.length < query.terms.length) return [APART, held];
    if (query.pasted.length) return [query.pasted.some(({ itself }) => itself.test(`${kind}: ${folded}`)) ? EXACT : CHANCE, held];
    return [!holds(query.whole) ? TOGETHER : query.asWords.test(folded) ? EXACT : CHANCE, held];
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
    const isWhole = !query.pasted.length && folded.includes(query.whole);
    for (const { text: plain, pattern } of isWhole ? [{ text: query.whole }] : query.terms) {
      for (const { 0: hit, index } of folded.matchAll(new RegExp(pattern ?? searchPasted.escape(plain), "g"))) {
        if (hit) found.push([starts[index], ends[index + hit.length - 1]]);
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
      if (!this.#sessions.has(id)) this.#sessions.set(id, { id, rank: APART, hits: new Map() });
      const [session, key] = [this.#sessions.get(id), `${entry.kind}: ${entry.text}`];
      if (session.hits.has(key)) return;  // A text that is repeated counts once.
      session.hits.set(key, { entry, rank, held });
      if (rank === EXACT && session.rank !== EXACT) this.exact += 1;
      Object.assign(session, { rank: Math.min(rank, session.rank), result: undefined });
    }

    // `matches` has all of a session's, best first, and `shown` of them say why it was found. Null if it lacks a term.
    #result({ id, rank, hits }) {
      const sorted = [...hits.values()].sort((a, b) => a.rank - b.rank);
      if (rank < APART) return { id, rank, matches: sorted.filter((hit) => hit.rank < APART).map((hit) => hit.entry), shown: MOST_MATCHES };
      const [missing, needed, rest] = [new Set(this.query.terms), [], []];
      for (const { entry, held } of sorted) (held.filter((term) => missing.delete(term)).length ? needed : rest).push(entry);
      return missing.size ? null : { id, rank, matches: [...needed, ...rest], shown: needed.length };
    }

    get results() {
      const order = (a, b) => (a > b) - (a < b);
      return [...this.#sessions.values()].map((session) => session.result ??= this.#result(session)).filter(Boolean)
        .sort((a, b) => a.rank - b.rank || order(b.matches[0].date, a.matches[0].date) || order(a.id, b.id));
    }
  }

  return { EXACT, CHANCE, APART, fold, parse, test, spans, Ranking };
})();
