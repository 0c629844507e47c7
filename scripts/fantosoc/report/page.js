// Sorts a table by the column whose header is clicked.
for (const header of document.querySelectorAll("th")) header.onclick = () => {
  const sign = header.getAttribute("aria-sort") == "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const text = row => row.cells[header.cellIndex].textContent;
  const number = row => parseFloat(text(row).replaceAll(",", ""));
  const order = header.className == "number"
    ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b))
    : (a, b) => sign * text(a).localeCompare(text(b));
  body.append(...[...body.rows].sort(order));
};
