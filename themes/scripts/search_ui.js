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
