// Sorts a table by the heading that is clicked. Cells that hold numbers sort by their data-value.
for (const table of document.querySelectorAll(".lockstep [data-sortable]")) {
  table.tHead.onclick = (event) => {
    const heading = event.target.closest("th");
    if (!heading) return;
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign === 1 ? "ascending" : "descending";

    const compare = (a, b) => {
      if (a.dataset.value && b.dataset.value) return sign * (a.dataset.value - b.dataset.value);
      if (a.dataset.value || b.dataset.value) return a.dataset.value ? -1 : 1;
      return sign * a.textContent.localeCompare(b.textContent);
    };
    const column = heading.cellIndex;
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  };
}
