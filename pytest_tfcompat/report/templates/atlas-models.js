// The tables of saved models: a cell opens what was measured, why it fails, and what else fails for that format.
function drawCell({ what, text, style, call, cause, related, fix, command, others }) {
  const link = (address, ...words) => el("a", { href: addressOf(address) }, words);
  const facts = {
    call: call && el("code", {}, call),
    why: cause && [prose(cause), " ", related && link({ case: related }, "See the case")],
    fix,
    "your files": command && drawCommand(command),
    "beware of": others?.length && el("ul", {}, others.map(({ title, ...address }) => el("li", {}, link(address, prose(title))))),
  };
  const items = Object.entries(facts).filter(([, content]) => content).map(([name, content]) => [el("dt", {}, name), el("dd", {}, content)]);
  return [el("b", {}, `${what}: `), el("samp", { class: `side ${style === "error" ? "failing" : ""}` }, text), el("dl", { class: "facts" }, items)];
}

// From and To pick that cell of every table, unless one cell was picked.
function drawModels(view) {
  const isPicked = (cell) => (view.reader ? cell.case === view.case && cell.reader === view.reader : cell.writer === view.from && cell.reader === view.to);
  const picked = view.source === "models" ? atlas.cells.filter(isPicked) : [];
  for (const output of $("models").querySelectorAll("output")) output.replaceChildren();
  for (const button of $("models").querySelectorAll("td button")) {
    const cell = picked.find((each) => button.dataset.case === each.case && button.dataset.reader === each.reader);
    button.setAttribute("aria-pressed", Boolean(cell));
    if (cell) button.closest("table").nextElementSibling.append(...drawCell(cell));
  }
  const measured = [...new Set(atlas.cells.map(({ reader }) => reader))];
  const lacking = [view.from, view.to].find((name) => name && !measured.includes(name));
  $("unmeasured").textContent = lacking ? `${lacking} was not measured here. Pick among ${measured.join(", ")}.` : "";
}

function pickCell({ target }) {
  if (!target.matches("td button")) return;
  go({ source: "models", ...(target.ariaPressed === "true" && readView().reader ? {} : target.dataset) });
  target.closest("table").nextElementSibling.scrollIntoView({ block: "nearest" });
}
