// Highlights what was searched for: in a result, and on the page that it leads to.
const searchShow = (() => {
  const { fold, parse, test, spans } = searchRules;
  const PLACES = {
    prompt: ".typed", answer: ".prose", plan: ".prose", command: ".source", denial: ".denied .output",
    question: ".step > p, .options li", session: "h1", project: ".kicker", id: ".colophon code",
    task: ".task, .work li", commit: ".work li", "pull request": ".pull", file: ".files li",
    agent: ".tree .name", workflow: ".tree .name",
  };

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

  // The first of the elements that holds the words best.
  function best(query, elements) {
    const scored = [...elements].map((element) => {
      const [rank, held] = test(query, "", fold(element.textContent));
      return { element, rank, count: held.length };
    });
    return scored.filter(({ count }) => count).sort((a, b) => a.rank - b.rank || b.count - a.count)[0]?.element;
  }

  // The words go after the #, so that no server sees them.
  function address(query, { link, kind, date }) {
    const [page, at] = link.split("#");
    return `${page}#${new URLSearchParams({ find: query.typed, in: kind, at: at ?? date })}`;
  }

  function land() {
    const main = document.querySelector("main");
    const wanted = new URLSearchParams(location.hash.slice(1));
    const [query, kind, at] = [parse(wanted.get("find") ?? ""), wanted.get("in"), wanted.get("at") ?? ""];
    if (!main || !query.terms.length) return;
    for (const mark of main.querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
    const scope = document.getElementById(at) ?? main;
    const day = kind === "date" && [...main.querySelectorAll(".kicker a")].find(({ href }) => href.endsWith(`/${at}.html`));
    const place = day || (Object.hasOwn(PLACES, kind) && best(query, scope.querySelectorAll(PLACES[kind]))) || scope;
    highlight(day ? parse(day.text) : query, place);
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
