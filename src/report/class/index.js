const grid = document.getElementById("grid");
const headers = [...grid.tHead.rows[0].cells];
const rows = [...grid.tBodies[0].rows];
const words = new Intl.Collator(undefined, { numeric: true });

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[header.cellIndex].textContent;
  // A withheld grade is empty, and sorts below zero.
  const number = (row) => Number(text(row) || -1);
  const compare = header.matches(".num, .mark")
    ? (a, b) => number(a) - number(b)
    : (a, b) => words.compare(text(a), text(b));
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  grid.tBodies[0].replaceChildren(...rows.sort((a, b) => sign * compare(a, b)));
}

headers.forEach((header) => header.addEventListener("click", () => sortBy(header)));
document.getElementById("search").addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(wanted)));
});
