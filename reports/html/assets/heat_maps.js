// Fills the panel under a heat map for the cell that is picked. It only ever sets text.
// A notebook runs this once for each report, so handlers are set and not added.
for (const maps of document.querySelectorAll(".lockstep [data-phrases]")) {
  const phrases = maps.dataset.phrases.split("\n");
  const textOf = (numbers = "") =>
    numbers.split(" ").map((number) => phrases[parseInt(number, 16)] ?? "").join("");

  const pick = (cell) => {
    if (!cell?.matches("td[data-says]")) return;
    const section = cell.closest("section");
    section.querySelector("td[tabindex]").removeAttribute("tabindex");
    cell.tabIndex = 0;
    cell.focus();
    const says = cell.dataset.says.split(",");
    [...section.querySelector(".detail").children].forEach((field, index) => {
      field.textContent = textOf(says[index]);
    });
  };

  maps.onclick = (event) => pick(event.target);
  maps.onkeydown = (event) => {
    const cell = event.target;
    if (!cell.matches("td") || event.altKey || event.ctrlKey || event.metaKey) return;
    const row = cell.parentElement;
    const moves = {
      ArrowLeft: cell.previousElementSibling,
      ArrowRight: cell.nextElementSibling,
      ArrowUp: row.previousElementSibling?.cells[cell.cellIndex],
      ArrowDown: row.nextElementSibling?.cells[cell.cellIndex],
      Home: row.cells[1],
      End: row.lastElementChild,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    pick(moves[event.key]);
  };
}
