/* generator: daybook */
// The project filter and inline agents. Search is in scripts/, and everything else works without a script.
"use strict";
const daybook = (() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // Pages opened from disk may not fetch, so data comes as scripts that call `daybook.found` or `daybook.loaded`.
  const deliver = (...values) => { document.currentScript.values = values; };
  const load = (url) => new Promise((resolve) => {
    const script = document.createElement("script");
    script.onload = script.onerror = () => { script.remove(); resolve(script.values); };
    script.src = url;
    document.head.append(script);
  });

  // A chain is drawn once a day, so it moves to the first of its cards that the chosen project leaves in view.
  function placeChain(chain) {
    const rows = new Map(all("[data-card]", chain).map((row) => [row.dataset.card, row]));
    const card = all(".card", chain.closest(".day")).find((one) => rows.has(one.id) && !one.closest("[hidden]"));
    if (!card || card.contains(chain)) return;
    const [from, to] = [chain.querySelector("[aria-current]"), rows.get(card.id)];
    const [oldName, newName] = [from, to].map((row) => row.querySelector(".name"));
    if (from.dataset.page) {
      oldName.replaceChildren(Object.assign(document.createElement("a"), { href: from.dataset.page, text: oldName.textContent }));
    }
    newName.replaceChildren(newName.textContent);
    newName.after(" ", from.querySelector(".chip.note"));
    from.removeAttribute("aria-current");
    to.setAttribute("aria-current", "true");
    card.insertBefore(chain.parentElement, card.querySelector(":scope > .tasks"));
  }

  function narrow(filter, name) {
    const [everything, ...projects] = all("button", filter);
    const pressed = projects.find((button) => button.textContent === name) ?? everything;
    const day = filter.parentElement;
    const key = projects.length > 1 ? pressed.value : "";
    filter.hidden = projects.length < 2 && !name;
    for (const button of all("button", filter)) button.setAttribute("aria-pressed", button === pressed);
    for (const note of all(".absent", filter)) note.hidden = !name || pressed !== everything;
    for (const view of all("[data-view]", day)) view.hidden = view.dataset.view !== key;
    for (const part of all("[data-project]", day)) part.hidden = key !== "" && part.dataset.project !== key;
    for (const section of all(".columns > section", day)) {
      section.hidden = all("[data-project]", section).every((part) => part.hidden);
    }
    all(".card .part > .chain:has([aria-current][data-card])", day).forEach(placeChain);
  }

  function withProject(address, name) {
    const url = new URL(address);
    if (name) url.searchParams.set("project", name);
    else url.searchParams.delete("project");
    return url.href;
  }

  // The choice is kept in the address, which is how it survives a reload, Back and the step to another page.
  let carried = null;
  function showChoice() {
    const name = new URLSearchParams(location.search).get("project");
    for (const filter of all(".filter")) narrow(filter, name);
    if (name === carried) return;
    carried = name;
    for (const link of all("a[href]")) {
      // A link in a chart has no `href` string, and one to another site or within the page stays as it is.
      const [, page, place = ""] = link.getAttribute("href").match(/^([^:?#]+\.html)(?:\?[^#]*)?(#.*)?$/) ?? [];
      if (page) link.setAttribute("href", page + (name ? `?${new URLSearchParams({ project: name })}` : "") + place);
    }
    for (const box of all(".search input")) box.placeholder = name ? `Search ${name}` : "Search";
  }
  function choose(name, keepsPlace = false) {
    const address = withProject(location.href, name);
    history.replaceState(null, "", keepsPlace ? address : address.split("#")[0]);
    showChoice();
  }
  for (const button of all(".filter button")) {
    button.addEventListener("click", () => choose(button.value && button.textContent));
  }
  addEventListener("popstate", showChoice);
  // Opening a project's page chooses that project.
  const own = document.querySelector("[data-chosen]")?.dataset.chosen;
  if (own) history.replaceState(history.state, "", withProject(location.href, own));
  showChoice();

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    openedForPrint = all("details:not([open])");
    for (const fold of openedForPrint) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of openedForPrint) fold.open = false;
  });

  async function openAgent(slot) {
    const address = slot.dataset.agent;
    delete slot.dataset.agent;
    if (address.startsWith("#")) {  // an export has its agents further down the page
      const thread = document.getElementById(address.slice(1));
      const holder = thread.parentElement;
      if (!holder.matches(".thread") || thread.contains(slot)) return;
      slot.append(thread);
      holder.remove();
    } else {
      const values = await load(address.replace(/\.html$/, ".js"));
      if (values) slot.insertAdjacentHTML("beforeend", values[0]);
    }
  }
  document.addEventListener("toggle", ({ target }) => {
    if (target.open) all(":scope > [data-agent]", target).forEach(openAgent);
  }, true);

  function reveal() {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.closest("[data-project][hidden]")) choose("", true);
    for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
    target?.scrollIntoView();
  }
  addEventListener("hashchange", reveal);
  reveal();

  return { found: deliver, loaded: deliver, showChoice };
})();
// Narrows a project's branches or files to those that match, by the rules of search, and puts the best first.
for (const input of document.querySelectorAll(".finder")) {
  const MOST = 50;
  const section = input.closest("section");
  const status = section.querySelector("[role=status]");
  const more = section.querySelector(".more");
  const first = section.querySelector("[data-find]").parentElement;
  const onward = Object.assign(document.createElement("button"), { type: "button", className: "onward", textContent: "Search the sessions", hidden: true });
  let rows;
  let moved = [];

  function read(row) {
    const key = row.querySelector(".key");
    const pulls = [...key.querySelectorAll(".pr")].map((pull) => ["pull request", pull.textContent.replace(/^worked on /, "")]);
    const texts = [[row.matches("li") ? "file" : "branch", key.textContent], ...pulls];
    return { row, texts: texts.map(([kind, text]) => [kind, searchRules.fold(text)]) };
  }

  input.addEventListener("input", () => {
    rows ??= [...section.querySelectorAll("[data-find]")].map(read);
    const query = searchRules.parse(input.value);
    const isFinding = query.terms.length > 0;
    const rankOf = ({ texts }) => Math.min(...texts.map(([kind, text]) => searchRules.test(query, kind, text)[0]));
    const found = (isFinding ? rows : []).map((entry) => [entry.row, rankOf(entry)])
      .filter(([, rank]) => rank < searchRules.APART).sort((a, b) => a[1] - b[1]);
    const shown = new Set(found.slice(0, MOST).map(([row]) => row));
    // Chromium takes quadratic time to hide rows that are laid out one by one, so their fold leaves the layout first.
    more.hidden = true;
    more.getBoundingClientRect();
    for (const [row, place] of moved) place.replaceWith(row);
    for (const { row } of rows) row.hidden = isFinding && !shown.has(row);
    moved = [...shown].map((row) => [row, new Comment()]);
    for (const [row, place] of moved) row.replaceWith(place);
    first.append(...shown);
    more.hidden = isFinding;
    more.open = false;
    section.classList.toggle("finding", isFinding);
    status.textContent = isFinding ? `${shown.size < found.length ? `${shown.size} of ` : ""}${found.length || "None"} found` : "";
    onward.hidden = !isFinding || (found.length > 0 && found.length <= MOST);
  });
  // A commit, or a pull request with no branch here, is still in its session.
  onward.addEventListener("click", (event) => {
    const box = document.querySelector(".search input");
    event.stopPropagation();
    box.value = input.value;
    box.dispatchEvent(new Event("input"));
    box.focus();
  });
  status.after(onward);
  input.hidden = false;
}
// Opens or closes every fold of a conversation.
for (const button of document.querySelectorAll(".all-folds")) {
  const scope = button.parentElement.parentElement;
  const folds = (within) => within.querySelectorAll(".conversation details, details.thread");
  let isOpen = false;
  // An agent's conversation arrives only after its call has opened.
  const arrivals = new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node.matches?.(".conversation")) for (const fold of folds(node)) fold.open = true;
    }
  });
  button.addEventListener("click", () => {
    isOpen = !isOpen;
    if (isOpen) arrivals.observe(scope, { childList: true, subtree: true });
    else arrivals.disconnect();
    for (const fold of folds(scope)) fold.open = isOpen;
    [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  });
  button.hidden = folds(scope).length === 0;
}
// Which days a search must read. `render/search/files.py` makes the filters: by day, one for each session.
const searchFilters = (() => {
  const runsOf = (term) => [...term.text.matchAll(/(?=([a-z0-9]{4}))/g)].map(([, run]) => parseInt(run, 36));

  const mayHold = (bits, runs) => runs.every((run) => {
    const at = run % (8 * bits.length - 1);
    return bits.charCodeAt(at >> 3) & (1 << (at & 7));
  });

  const dayOf = (name) => name.slice("search/".length, -".js".length);

  const canSkip = (query) => query.terms.some((term) => runsOf(term).length);

  // A session may have its words on different days, and any of them on a day that has no filters.
  function needed(query, names, filters) {
    const terms = query.terms.map(runsOf);
    const held = new Map();
    const days = names.map((name) => {
      const own = filters[dayOf(name)];
      return own && Object.entries(own).flatMap(([session, encoded]) => {
        const bits = atob(encoded);
        const found = terms.filter((runs) => mayHold(bits, runs));
        held.set(session, new Set([...held.get(session) ?? [], ...found]));
        return found.length ? [session] : [];
      });
    });
    const least = days.includes(undefined) ? 1 : terms.length;
    return names.filter((_, at) => days[at]?.some((session) => held.get(session).size >= least) ?? true);
  }

  // The days on which any of these sessions may have been worked on.
  const daysOf = (sessions, names, filters) => names.filter((name) => {
    const own = filters[dayOf(name)];
    return !own || sessions.some((session) => Object.hasOwn(own, session));
  });

  return { canSkip, needed, daysOf };
})();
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
// Highlights what was searched for: in a result, and on the page that it leads to.
const searchShow = (() => {
  const { EXACT, CHANCE, fold, parse, test, spans } = searchRules;
  const PLACES = {
    prompt: ".typed", answer: ".prose", plan: ".prose", command: ".source", denial: ".denied .output",
    question: ".step > p, .options li", session: "h1, .card-head", project: ".kicker", branch: ".facts", id: ".colophon code",
    task: ".task, .work li", commit: ".work li", "pull request": ".pull", file: ".files li",
    agent: ".tree .name", workflow: ".tree .name",
  };
  const DAILY = ["session", "branch", "task"];  // a session's page may have another day's

  function textNodes(element) {
    const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
    while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("svg, [hidden]")) nodes.push(walker.currentNode);
    return nodes;
  }

  function wrap(node, from, to) {
    const [range, mark] = [new Range(), document.createElement("mark")];
    range.setStart(node, from);
    range.setEnd(node, to);
    range.surroundContents(mark);
  }

  function highlight(query, element) {
    const nodes = textNodes(element);
    const found = spans(query, nodes.map((node) => node.data).join("")).slice(0, 200).reverse();
    let start = 0;
    for (const node of nodes) {
      const end = start + node.length;
      // Space between blocks, as in a table, is no place for an element.
      const isText = node.data.trim() || node.parentElement.closest("p, pre, li, td, th");
      for (const [from, to] of found) {
        if (isText && from < end && to > start) wrap(node, Math.max(from, start) - start, Math.min(to, end) - start);
      }
      start = end;
    }
  }

  // How well a text holds the words: higher is better, and 0 is not at all.
  function fit(query, text) {
    const [rank, held] = test(query, "", fold(text));
    return held.length + (rank <= CHANCE) + (rank === EXACT);
  }

  function best(query, elements, least) {
    const scored = [...elements].map((element) => [element, fit(query, element.textContent)]);
    return scored.filter(([, score]) => score >= least).sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  // A page has a thing as it was found, not as it was pasted, and a pull request there may have only its number.
  function asFound(query, { kind, folded }) {
    if (!query.pasted.length) return query;
    const word = ({ text, pattern, isPull }) => isPull && kind === "pull request" ? `#${text}` : `"${pattern?.exec(folded)?.[0] ?? text}"`;
    return parse(test(query, kind, folded)[1].map(word).join(" "));
  }

  // The words go after the #, so that no server sees them.
  function address(typed, match, project) {
    const [query, { link, kind, date, text }] = [asFound(typed, match), match];
    const [page, at] = link.split("#");
    // A page runs its elements' texts together, so a whole word may not be one there.
    const daily = DAILY.includes(kind) ? { fit: Math.min(fit(query, text), query.terms.length + 1) } : {};
    const chosen = project ? `?${new URLSearchParams({ project })}` : "";
    return `${page}${chosen}#${new URLSearchParams({ find: query.typed, in: kind, at: at ?? date, ...daily })}`;
  }

  const linkTo = (selector, name) => [...document.querySelectorAll(selector)].find(({ pathname }) => pathname.endsWith(`/${name}`));

  function land() {
    const main = document.querySelector("main");
    const wanted = new URLSearchParams(location.hash.slice(1));
    const [query, kind, at] = [parse(wanted.get("find") ?? ""), wanted.get("in"), wanted.get("at") ?? ""];
    if (!main || !query.terms.length) return;
    for (const mark of main.querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
    const card = wanted.has("card") ? linkTo(".card-head a", wanted.get("card"))?.closest(".card") : null;
    const scope = card ?? document.getElementById(at) ?? main;
    const day = linkTo(".kicker a", `${at}.html`);
    const found = Object.hasOwn(PLACES, kind) && best(query, scope.querySelectorAll(PLACES[kind]), Number(wanted.get("fit") ?? 1));
    if (!found && day && DAILY.includes(kind)) {
      location.replace(`${day.href}#${new URLSearchParams({ find: query.typed, in: kind, card: location.pathname.split("/").pop() })}`);
      return;
    }
    const place = (kind === "date" ? day : found) || scope;
    highlight(place === day ? parse(day.text) : query, place);
    const target = place.querySelector("mark") ?? place;
    for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    if (target !== main) target.scrollIntoView({ block: target.matches("mark") ? "center" : "start", inline: "center" });
  }
  addEventListener("hashchange", land);
  addEventListener("load", land);

  return { highlight, address, land };
})();
// The search box. A theme's own daybook.js that has already started it keeps it.
for (const box of document.querySelectorAll(".search[hidden]")) {
  const [PAGE, DAYS_AHEAD, BEFORE, LENGTH] = [20, 12, 50, 160];
  const [input, panel, status, list, more, template] =
    ["input", ".results", "[role=status]", "ol", "button", "template"].map((name) => box.querySelector(name));
  const root = box.dataset.root;
  const days = new Map();
  let index = null;
  let filters = null;
  let current = null;

  const button = (className, textContent) => Object.assign(document.createElement("button"), { type: "button", className, textContent });
  const chosen = () => new URLSearchParams(location.search).get("project") ?? "";
  const widen = button("widen", "Search all projects");
  status.before(widen);

  // Pages opened from disk may not fetch, so a search file is a script, and `daybook.found` leaves its data on it.
  // daybook.js has a loader too, but a theme's own copy of that file need not.
  const load = (name) => new Promise((resolve) => {
    const script = document.createElement("script");
    script.onload = script.onerror = () => { script.remove(); resolve(script.values ?? [[], []]); };
    script.src = root + name;
    document.head.append(script);
  });

  async function read(name) {
    const [groups, further] = await load(name);
    const own = groups.flatMap(([place, entries]) => entries.map(([kind, text, link]) => (
      { kind, text, link, place, date: place.slice(0, 10), session: link.split(/[/.]/)[1], folded: searchRules.fold(text) }
    )));
    return [own, ...await Promise.all(further.map(read))].flat();
  }
  const day = (name) => days.get(name) ?? days.set(name, read(name)).get(name);

  const allFilters = () => filters ??= index.then(([, , months = []]) => Promise.all(months.map(load)))
    .then((files) => Object.assign({}, ...files.map((file) => file[2])));

  async function daysFor(query) {
    const [, names] = await (index ??= load("search/index.js"));
    return searchFilters.canSkip(query) ? searchFilters.needed(query, names, await allFilters()) : names;
  }

  function row({ query, project }, { matches, shown }) {
    const item = template.content.firstElementChild.cloneNode(true);
    const blank = item.querySelector("a");
    const linkOf = (match, at) => {
      const link = blank.cloneNode(true);
      const [hit, place] = [link.querySelector(".hit"), link.querySelector("small")];
      const text = match.text.replace(/\s+/g, " ");
      const near = Math.max(0, (searchRules.spans(query, text)[0]?.[0] ?? 0) - BEFORE);
      // At a word's start, if one is near.
      const from = near && near + Math.max(0, text.slice(near - 1, near + BEFORE / 2).indexOf(" "));
      link.href = root + searchShow.address(query, match, project);
      link.querySelector(".kind").textContent = match.kind;
      hit.textContent = (from ? "…" : "") + text.slice(from, from + LENGTH) + (text.length > from + LENGTH ? "…" : "");
      searchShow.highlight(query, hit);
      place.textContent = match.place;
      if (at) place.remove();
      else link.prepend(place);
      return link;
    };
    blank.replaceWith(...matches.slice(0, shown).map(linkOf));
    if (matches.length <= shown) return item;
    const all = item.appendChild(button("all", `Show all ${matches.length.toLocaleString("en")} matches`));
    all.addEventListener("click", (event) => {
      const rest = matches.slice(shown).map((match) => linkOf(match, shown));
      event.stopPropagation();
      all.before(...rest);
      rest[0].focus();
      all.remove();
    });
    return item;
  }

  // Rows that stay are left in place, so that one can be chosen while earlier days still load.
  function draw(search, isSettled) {
    const results = search.ranking.results;
    const focused = list.contains(document.activeElement) && document.activeElement;
    const rows = results.slice(0, search.wanted).map((result) => {
      const key = `${result.id} ${result.rank} ${result.matches.length}`;
      return search.rows.get(key) ?? search.rows.set(key, row(search, result)).get(key);
    });
    for (const item of [...list.children]) if (!rows.includes(item)) item.remove();
    for (const [at, item] of rows.entries()) if (list.children[at] !== item) list.insertBefore(item, list.children[at] ?? null);
    if (focused && focused !== document.activeElement) (focused.isConnected ? focused : input).focus();
    if (search.opensFirst && (isSettled || rows.length)) openFirst(search);
    if (!isSettled) return;
    const hasMore = results.length > rows.length;
    if (!hasMore && document.activeElement === more) (rows[search.wanted - PAGE]?.querySelector("a") ?? input).focus();
    more.hidden = !hasMore;
    status.textContent = `${hasMore ? "The first " : ""}${rows.length || "No"} ${rows.length === 1 ? "result" : "results"}${search.project && ` in ${search.project}`}`;
  }

  // The best so far. With none yet, it is the first that comes.
  function openFirst(search) {
    const link = list.querySelector("a");
    search.opensFirst = !link && search.isRunning;
    if (!panel.hidden) link?.click();
  }

  // The latest day first, and only until no earlier one can change which sessions are shown.
  async function proceed(search) {
    search.isRunning = true;
    status.textContent = "Searching…";
    const names = await (search.names ??= daysFor(search.query));
    const drawing = setInterval(() => { if (search === current) draw(search, false); }, 200);
    const isChosen = ({ place, date }) => !search.project || place.startsWith(`${date} · ${search.project} · `);
    let due = performance.now() + 50;
    while (search === current && search.next < names.length && search.ranking.exact <= search.wanted) {
      const [next] = names.slice(search.next, search.next + DAYS_AHEAD).map(day);
      for (const entry of await next) if (isChosen(entry)) search.ranking.add(entry);
      search.next += 1;
      if (performance.now() > due) {
        await new Promise((resolve) => setTimeout(resolve));
        due = performance.now() + 50;
      }
    }
    if (search === current && search.next < names.length) {
      // The sessions shown may have more matches on the days that were not read.
      draw(search, false);
      const shown = search.ranking.results.slice(0, search.wanted).map(({ id }) => id);
      const earlier = await Promise.all(searchFilters.daysOf(shown, names.slice(search.next), await allFilters()).map(day));
      for (const entry of earlier.flat()) if (shown.includes(entry.session) && isChosen(entry)) search.ranking.add(entry);
    }
    clearInterval(drawing);
    search.isRunning = false;
    if (search === current) draw(search, true);
  }

  function start() {
    const query = searchRules.parse(input.value);
    list.replaceChildren();
    more.hidden = true;
    current = query.terms.length ? { query, project: chosen(), ranking: new searchRules.Ranking(query), rows: new Map(), next: 0, wanted: PAGE } : null;
    panel.hidden = !current;
    widen.hidden = !chosen();
    if (current) proceed(current);
  }

  function restore() {
    if (!history.state?.search) return;
    input.value = history.state.search;
    if (current?.query.typed !== input.value) start();
    panel.hidden = false;
    input.focus({ preventScroll: true });
  }

  input.addEventListener("input", () => {
    if (history.state?.search) history.replaceState(null, "");
    start();
  });
  for (const name of ["focus", "click"]) {
    input.addEventListener(name, () => {
      if (current && current.project !== chosen()) start();
      panel.hidden = !current;
    });
  }
  widen.addEventListener("click", () => {
    const address = new URL(location.href);
    address.searchParams.delete("project");
    history.replaceState(null, "", address);
    daybook.showChoice?.();
    input.focus();
    if (current.project) start();
  });
  more.addEventListener("click", () => {
    more.focus();
    if (current.isRunning) return;
    current.wanted += PAGE;
    proceed(current);
  });
  list.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    history.replaceState({ search: input.value }, "");
    panel.hidden = true;
    if (link.href === location.href) searchShow.land();
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || !current) return;
    const stops = [input, ...list.querySelectorAll("a, button"), ...[more, widen].filter((one) => !one.hidden)];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      panel.hidden = false;
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    } else if (event.key === "Enter" && event.target === input) {
      panel.hidden = false;
      openFirst(current);
    } else if (event.key === "Escape" && !panel.hidden) {
      input.focus();
      panel.hidden = true;
    } else return;
    event.preventDefault();
  });
  // Some browsers give a clicked link no focus, and the panel would close under the pointer.
  panel.addEventListener("mousedown", (event) => event.preventDefault());
  box.addEventListener("focusout", ({ relatedTarget }) => {
    if (box.contains(relatedTarget)) return;
    if (relatedTarget) panel.hidden = true;
    // A row that is redrawn loses focus only for a moment.
    else setTimeout(() => { if (!box.contains(document.activeElement)) panel.hidden = true; });
  });
  document.addEventListener("click", ({ target }) => { if (!box.contains(target)) panel.hidden = true; });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    event.preventDefault();
    input.focus();
  });
  addEventListener("pageshow", restore);
  addEventListener("popstate", () => setTimeout(restore));
  box.hidden = false;
}
