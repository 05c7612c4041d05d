"use strict";
// Each header holds a button, so Enter and Space arrive here as clicks too.
for (const header of document.querySelectorAll("th:has(button)")) {
  header.addEventListener("click", () => {
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    for (const other of header.parentElement.cells)
      other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const number = text => Number(text.replaceAll(",", ""));
    const compare = header.classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : new Intl.Collator("en", {numeric: true}).compare;
    const key = row => row.cells[header.cellIndex].textContent;
    const body = header.closest("table").tBodies[0];
    const rows = [...body.rows];
    rows.sort((a, b) => (ascending ? 1 : -1) * compare(key(a), key(b)));
    for (const row of rows)
      body.append(row);
  });
}

const filters = [...document.querySelectorAll("th.filtered")].map(header => {
  const rows = [...header.closest("table").tBodies[0].rows];
  const key = row => row.cells[header.cellIndex].textContent;
  const list = document.createElement("select");
  list.append(new Option("all", ""), ...[...new Set(rows.map(key))].sort().map(text => new Option(text)));
  const label = document.createElement("label");
  label.append(header.textContent, " ", list);
  document.querySelector(".filters").append(label);
  list.addEventListener("change", () => {
    for (const row of rows)
      row.hidden = document.querySelector(row.querySelector("a").hash).hidden = !filters.every(keeps => keeps(row));
  });
  return row => !list.value || list.value === key(row);
});
