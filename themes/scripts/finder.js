// Narrows a project's branches or files to those that hold the words typed.
for (const input of document.querySelectorAll(".finder")) {
  const section = input.closest("section");
  const status = section.querySelector("[role=status]");
  let rows;
  input.addEventListener("input", () => {
    rows ??= [...section.querySelectorAll("[data-find]")].map((row) => [row, row.querySelector(".key").textContent.toLowerCase()]);
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const [row, text] of rows) row.hidden = !words.every((word) => text.includes(word));
    section.classList.toggle("finding", words.length > 0);
    section.querySelector(".more").open = words.length > 0;
    status.textContent = words.length ? `${rows.filter(([row]) => !row.hidden).length || "None"} found` : "";
  });
  input.hidden = false;
}
