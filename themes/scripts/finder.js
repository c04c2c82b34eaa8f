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
