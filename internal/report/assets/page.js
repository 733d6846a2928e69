"use strict";
const results = document.getElementById("results");
if (results) {
  const search = document.getElementById("filter");
  const sections = [...results.querySelectorAll("section")].map(section => {
    const title = section.querySelector("h3")?.textContent ?? "";
    const items = [...section.querySelectorAll("tbody")].map(body => {
      const cells = [...body.querySelectorAll("tr:not(.more) td")].map(cell => cell.textContent);
      return { body, text: [title, ...cells].join(" ").toLowerCase() };
    });
    return { section, items };
  });

  const applyFilter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    let shown = 0, total = 0;
    for (const { section, items } of sections) {
      const before = shown;
      for (const { body, text } of items) {
        body.hidden = !words.every(word => text.includes(word));
        shown += !body.hidden;
      }
      total += items.length;
      section.hidden = shown === before;
    }
    document.getElementById("shown").textContent = `${shown} of ${total} shown.`;
  };
  search.addEventListener("input", applyFilter);
  applyFilter();

  const collator = new Intl.Collator(undefined, { numeric: true });
  const sortBy = header => {
    const table = header.closest("table");
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const items = [...table.tBodies].map(body => {
      const cell = body.rows[0].cells[header.cellIndex];
      return { body, text: cell.textContent, value: parseFloat(cell.dataset.v) };
    });
    items.sort((a, b) => isNaN(a.value) - isNaN(b.value) ||
      sign * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value));
    table.replaceChildren(table.tHead, ...items.map(item => item.body));
  };

  results.addEventListener("click", ({ target }) => {
    if (target.closest("th button")) {
      sortBy(target.closest("th"));
      target.focus();
    } else if (!target.closest(".more") && getSelection().isCollapsed) {
      target.closest("tbody")?.classList.toggle("open");
    }
  });
  results.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches("tbody")) target.classList.toggle("open");
  });
}
