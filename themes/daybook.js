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
