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
