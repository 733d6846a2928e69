"use strict";
const results = document.getElementById("results");
if (results) {
  const search = document.getElementById("filter");
  const tables = [...results.querySelectorAll("table")];
  const bodies = [...results.querySelectorAll("tbody")];
  const sections = tables.map(table => {
    const section = table.closest("section");
    const title = section.querySelector("h3")?.textContent ?? "";
    const headings = [...table.tHead.rows[0].cells].map(cell => cell.textContent);
    const items = [...table.tBodies].map(body => {
      const cells = [...body.querySelectorAll("tr:not(.more, .note) td")];
      for (const cell of cells) cell.dataset.label = headings[cell.cellIndex];
      return { body, text: [title, ...cells.map(cell => cell.textContent)].join(" ").toLowerCase() };
    });
    return { section, items };
  });

  // The view outlives a visit to a flame graph, where the browser allows storage.
  const key = location.pathname + document.title;
  let view = { filter: "", open: [], sorts: {} };
  const keep = () => {
    view.filter = search.value;
    view.open = bodies.flatMap((body, i) => body.classList.contains("open") ? [i] : []);
    try { sessionStorage.setItem(key, JSON.stringify(view)); } catch {}
  };
  try { view = JSON.parse(sessionStorage.getItem(key)) ?? view; } catch {}

  // A verdict picks the rows that the tally counts under it, and not those that only mention it.
  const verdicts = new Set(bodies.map(body => body.dataset.news));
  const counted = bodies.some(body => body.dataset.news) ? bodies.filter(body => body.dataset.news) : bodies;
  const applyFilter = () => {
    const typed = search.value.trim().toLowerCase();
    const words = verdicts.has(typed) ? [typed] : typed.split(/\s+/);
    for (const { section, items } of sections) {
      for (const { body, text } of items) {
        body.hidden = !words.every(word => verdicts.has(word) ? body.dataset.news === word : text.includes(word));
      }
      section.hidden = items.every(item => item.body.hidden);
    }
    const shown = counted.filter(body => !body.hidden).length;
    document.getElementById("shown").textContent = typed ? `${shown} of ${counted.length} shown.` : "";
  };

  const collator = new Intl.Collator(undefined, { numeric: true });
  const sortBy = (table, column, sign) => {
    const headings = table.tHead.rows[0].cells;
    for (const heading of headings) heading.ariaSort = null;
    headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
    const items = [...table.tBodies].map(body => {
      const cell = body.rows[0].cells[column];
      return { body, text: cell?.textContent ?? "", value: parseFloat(cell?.dataset.v) };
    });
    items.sort((a, b) => isNaN(a.value) - isNaN(b.value) ||
      sign * (isNaN(a.value) ? collator.compare(a.text, b.text) : a.value - b.value));
    table.replaceChildren(table.tHead, ...items.map(item => item.body));
    view.sorts[tables.indexOf(table)] = [column, sign];
  };

  const setOpen = (body, open) => body.classList.toggle("open", open);

  // A table that does not fit becomes a card for each row, so that no column is out of reach.
  let fittedTo = 0;
  const fit = () => {
    if (fittedTo === innerWidth) return;
    fittedTo = innerWidth;
    for (const table of tables) table.classList.remove("cards");
    const wide = tables.filter(table => innerWidth < 700 || table.offsetWidth > results.clientWidth);
    for (const table of wide) table.classList.add("cards");
  };

  search.addEventListener("input", () => { applyFilter(); keep(); });
  addEventListener("resize", fit);
  results.addEventListener("click", ({ target }) => {
    const heading = target.closest("th button")?.parentNode, body = target.closest("tbody");
    if (heading) {
      sortBy(heading.closest("table"), heading.cellIndex, heading.ariaSort === "ascending" ? -1 : 1);
      target.focus();
    } else if (body && !target.closest(".more, a") && getSelection().isCollapsed) {
      setOpen(body);
    }
    keep();
  });
  results.addEventListener("keydown", event => {
    if ((event.key === "Enter" || event.key === " ") && event.target.matches("tbody")) {
      event.preventDefault();
      setOpen(event.target);
      keep();
    }
  });

  fit();
  search.value = view.filter;
  applyFilter();
  for (const i of view.open) if (bodies[i]) setOpen(bodies[i], true);
  for (const [i, [column, sign]] of Object.entries(view.sorts)) if (tables[i]) sortBy(tables[i], column, sign);
}
