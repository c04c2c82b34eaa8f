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
