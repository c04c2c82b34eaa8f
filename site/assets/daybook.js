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

  // The choice is kept in the address, which is how it survives a reload, Back and the step to another day.
  function showChoice() {
    const name = new URLSearchParams(location.search).get("project");
    for (const filter of all(".filter")) narrow(filter, name);
    for (const link of all(".pager [rel]")) link.href = withProject(link.href, name);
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

  return { found: deliver, loaded: deliver };
})();
// Narrows a project's branches or files to those that hold the words typed.
for (const input of document.querySelectorAll(".finder")) {
  const section = input.closest("section");
  const status = section.querySelector("[role=status]");
  const more = section.querySelector(".more");
  let rows;
  input.addEventListener("input", () => {
    rows ??= [...section.querySelectorAll("[data-find]")].map((row) => [row, row.querySelector(".key").textContent.toLowerCase()]);
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = rows.filter(([, text]) => words.every((word) => text.includes(word)));
    const shown = new Set(words.length ? found.slice(0, 50) : found);
    // Chromium takes quadratic time to hide rows that are laid out one by one, so their fold leaves the layout first.
    more.hidden = true;
    more.getBoundingClientRect();
    for (const entry of rows) entry[0].hidden = !shown.has(entry);
    more.hidden = false;
    section.classList.toggle("finding", words.length > 0);
    more.open = words.length > 0;
    status.textContent = words.length ? `${shown.size < found.length ? `${shown.size} of ` : ""}${found.length || "None"} found` : "";
  });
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
// Which days a search must read. `render/search_filters.py` makes the filters: by day, one for each session.
const searchFilters = (() => {
  const runsOf = (term) => [...term.matchAll(/(?=([a-z0-9]{4}))/g)].map(([, run]) => parseInt(run, 36));

  const mayHold = (bits, runs) => runs.every((run) => {
    const at = run % (8 * bits.length - 1);
    return bits.charCodeAt(at >> 3) & (1 << (at & 7));
  });

  const canSkip = (query) => query.terms.some((term) => runsOf(term).length);

  // A session may have its words on different days, and any of them on a day that has no filters.
  function needed(query, names, filters) {
    const terms = query.terms.map(runsOf);
    const held = new Map();
    const days = names.map((name) => {
      const own = filters[name.slice("search/".length, -".js".length)];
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

  return { canSkip, needed };
})();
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
// Highlights what was searched for: in a result, and on the page that it leads to.
const searchShow = (() => {
  const { EXACT, fold, parse, test, spans } = searchRules;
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
    return held.length + (rank === EXACT);
  }

  function best(query, elements, least) {
    const scored = [...elements].map((element) => [element, fit(query, element.textContent)]);
    return scored.filter(([, score]) => score >= least).sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  // The words go after the #, so that no server sees them.
  function address(query, { link, kind, date, text }) {
    const [page, at] = link.split("#");
    const daily = DAILY.includes(kind) ? { fit: fit(query, text) } : {};
    return `${page}#${new URLSearchParams({ find: query.typed, in: kind, at: at ?? date, ...daily })}`;
  }

  const linkTo = (selector, name) => [...document.querySelectorAll(selector)].find(({ href }) => href.endsWith(`/${name}`));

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

  async function daysFor(query) {
    const [, names, months = []] = await (index ??= load("search/index.js"));
    if (!searchFilters.canSkip(query)) return names;
    filters ??= Promise.all(months.map(load)).then((files) => Object.assign({}, ...files.map((file) => file[2])));
    return searchFilters.needed(query, names, await filters);
  }

  function row(query, { matches }) {
    const item = template.content.firstElementChild.cloneNode(true);
    const blank = item.querySelector("a");
    blank.replaceWith(...matches.map((match, at) => {
      const link = blank.cloneNode(true);
      const [hit, place] = [link.querySelector(".hit"), link.querySelector("small")];
      const text = match.text.replace(/\s+/g, " ");
      const near = Math.max(0, (searchRules.spans(query, text)[0]?.[0] ?? 0) - BEFORE);
      // At a word's start, if one is near.
      const from = near && near + Math.max(0, text.slice(near - 1, near + BEFORE / 2).indexOf(" "));
      link.href = root + searchShow.address(query, match);
      link.querySelector(".kind").textContent = match.kind;
      hit.textContent = (from ? "…" : "") + text.slice(from, from + LENGTH) + (text.length > from + LENGTH ? "…" : "");
      searchShow.highlight(query, hit);
      place.textContent = match.place;
      if (at) place.remove();
      else link.prepend(place);
      return link;
    }));
    return item;
  }

  // Rows that stay are left in place, so that one can be chosen while earlier days still load.
  function draw(search, isSettled) {
    const results = search.ranking.results;
    const focused = list.contains(document.activeElement) && document.activeElement;
    const rows = results.slice(0, search.wanted).map((result) => {
      const key = `${result.id} ${result.rank} ${result.matches.length}`;
      return search.rows.get(key) ?? search.rows.set(key, row(search.query, result)).get(key);
    });
    for (const item of [...list.children]) if (!rows.includes(item)) item.remove();
    for (const [at, item] of rows.entries()) if (list.children[at] !== item) list.insertBefore(item, list.children[at] ?? null);
    if (focused && focused !== document.activeElement) (focused.isConnected ? focused : input).focus();
    if (search.opensFirst && (isSettled || rows.length)) openFirst(search);
    if (!isSettled) return;
    const hasMore = results.length > rows.length;
    if (!hasMore && document.activeElement === more) (rows[search.wanted - PAGE]?.querySelector("a") ?? input).focus();
    more.hidden = !hasMore;
    status.textContent = `${hasMore ? "The first " : ""}${rows.length || "No"} ${rows.length === 1 ? "result" : "results"}`;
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
    let due = performance.now() + 50;
    while (search === current && search.next < names.length && search.ranking.exact <= search.wanted) {
      const [next] = names.slice(search.next, search.next + DAYS_AHEAD).map(day);
      for (const entry of await next) search.ranking.add(entry);
      search.next += 1;
      if (performance.now() > due) {
        await new Promise((resolve) => setTimeout(resolve));
        due = performance.now() + 50;
      }
    }
    clearInterval(drawing);
    search.isRunning = false;
    if (search === current) draw(search, true);
  }

  function start() {
    const query = searchRules.parse(input.value);
    list.replaceChildren();
    more.hidden = true;
    current = query.terms.length ? { query, ranking: new searchRules.Ranking(query), rows: new Map(), next: 0, wanted: PAGE } : null;
    panel.hidden = !current;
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
  for (const name of ["focus", "click"]) input.addEventListener(name, () => { panel.hidden = !current; });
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
    const stops = [input, ...list.querySelectorAll("a"), ...more.hidden ? [] : [more]];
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
