// Runs in a page whose frames are reports, and writes a line about each for browser_test.cpp.
const lines = [];

function inspect(frame) {
  const page = frame.contentDocument;
  const view = frame.contentWindow;
  for (const details of page.querySelectorAll("details")) details.open = true;
  const flaws = {
    "has no headline": !page.querySelector("h1")?.textContent,
    "makes requests": view.performance.getEntriesByType("resource").length > 0,
    "has foreign elements": page.querySelector("hostile, [src], [href], [onerror]"),
    "scrolls sideways": page.documentElement.scrollWidth > view.innerWidth,
  };
  const found = Object.keys(flaws).filter((flaw) => flaws[flaw]);
  const paper = view.getComputedStyle(page.querySelector("main")).backgroundColor;
  const theme = Number(paper.match(/\d+/)[0]) < 128 ? "dark" : "light";
  const named = page.querySelector("main").textContent.includes('"><hostile>') ? ", named" : "";
  lines.push(`${frame.name}: ${found.join(", ") || "sound"}, ${theme}${named}`);
}

function pickCells(page) {
  const detail = (step) => {
    const fields = [...page.querySelector(".detail").children];
    lines.push(`${step}: ${fields.map((field) => field.textContent).join("|")}`);
  };
  const press = (key) => {
    const cell = page.querySelector(".heat td[tabindex]");
    cell.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    detail(key);
  };
  detail("at first");
  page.querySelector(".heat td").click();
  detail("click");
  ["ArrowLeft", "ArrowDown", "End"].forEach(press);
}

addEventListener("load", () => {
  pickCells(frames.sweep.document);
  document.querySelectorAll("iframe").forEach(inspect);
  document.body.textContent = `\n${lines.join("\n")}\n`;
});
