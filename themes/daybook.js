// Search, the project filter and inline agents. Everything else works without this file.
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

  function startSearch(box) {
    const [input, results, status, list, more, template] =
      ["input", ".results", "[role=status]", "ol", "button", "template"].map((name) => box.querySelector(name));
    const root = box.dataset.root;
    const files = new Map();
    const file = (name) => files.get(name) ?? files.set(name, load(root + name)).get(name);
    let current = null;

    // Newest first, and no further than the reader has asked for.
    async function* entries(name) {
      const [groups, further] = (await file(name)) ?? [[], []];
      yield groups;
      for (const [at, next] of further.entries()) {
        further.slice(at, at + 8).forEach(file);
        yield* entries(next);
      }
    }

    function add(words, place, [kind, text, link]) {
      const item = template.content.cloneNode(true);
      const from = Math.max(0, text.toLowerCase().indexOf(words[0]) - 50);
      item.querySelector("a").href = root + link;
      item.querySelector(".kind").textContent = kind;
      item.querySelector(".hit").textContent =
        (from ? "…" : "") + text.slice(from, from + 160) + (text.length > from + 160 ? "…" : "");
      item.querySelector("small").textContent = place;
      list.append(item);
    }

    async function proceed(search) {
      const enough = list.children.length + 50;
      more.hidden = true;
      status.textContent = "Searching…";
      let step;
      while (list.children.length < enough && !(step = await search.source.next()).done) {
        if (search !== current) return;
        for (const [place, found] of step.value) {
          for (const entry of found) {
            const text = entry[1].toLowerCase();
            const key = `${entry[2]} ${text}`;
            if (search.words.every((word) => text.includes(word)) && !search.seen.has(key)) {
              search.seen.add(key);
              add(search.words, place, entry);
            }
          }
        }
      }
      if (search !== current) return;
      const count = list.children.length;
      more.hidden = step.done;
      status.textContent = `${step.done ? "" : "The latest "}${count || "No"} ${count === 1 ? "result" : "results"}`;
    }

    input.addEventListener("input", () => {
      const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
      list.replaceChildren();
      results.hidden = words.length === 0;
      current = words.length ? { words, seen: new Set(), source: entries("search/index.js") } : null;
      if (current) proceed(current);
    });
    input.addEventListener("focus", () => { results.hidden = !current; });
    more.addEventListener("click", () => proceed(current));
    document.addEventListener("click", ({ target }) => {
      if (!box.contains(target) || target.closest("a")) results.hidden = true;
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") results.hidden = true;
      if (event.key === "/" && event.target !== input) {
        event.preventDefault();
        input.focus();
      }
    });
    box.hidden = false;
  }
  all(".search").forEach(startSearch);

  return { found: deliver, loaded: deliver };
})();
