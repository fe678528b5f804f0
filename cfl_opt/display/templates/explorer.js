"use strict";
const byId = (id) => document.getElementById(id);
const { stops, solutions, inside, start } = JSON.parse(byId("data").textContent);
const slider = byId("slider");
let shown = null;

// Strings are appended as text nodes, so a token is never read as markup.
function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function fill(values, ...ids) {
  for (const id of ids) if (id in values) byId(id).textContent = values[id];
}

function showSolution(solution) {
  const colours = new Map(solution.entries.map(([string, , , colour]) => [string, colour]));
  const box = (tag, string, ...content) => {
    const made = element(tag, "string", ...content);
    made.dataset.string = string;
    if (colours.has(string)) made.style.setProperty("--colour", colours.get(string));
    return made;
  };
  const pointers = solution.pieces.flatMap(([string, overlap, rest, heading]) => [
    ...(heading === null ? [] : [element("div", "heading", heading)]),
    box("span", string, element("span", "overlap", overlap), rest),
  ]);
  const entries = solution.entries.map(([string, label, uses]) =>
    box("button", string, element("bdi", "label", label), element("span", "uses", `×${uses}`)));
  byId("text").replaceChildren(...pointers);
  byId("dictionary").replaceChildren(...entries);
  fill(solution, "range", "textNote", "dictionaryNote");
}

function moveTo(index) {
  if (index === undefined) return;
  const stop = stops[index];
  slider.value = index;
  slider.setAttribute("aria-valuetext", stop.lam);
  fill(stop, "lam", "cost", "lp", "gap");
  for (const cursor of document.querySelectorAll(".cursor")) {
    cursor.setAttribute("transform", `translate(${stop.x * cursor.dataset.width} 0)`);
  }
  if (stop.segment !== shown) showSolution(solutions[(shown = stop.segment)]);
}

function lightUp(event) {
  const string = event.target.closest(".string")?.dataset.string;
  for (const box of document.querySelectorAll(".string")) {
    box.classList.toggle("lit", box.dataset.string === string);
  }
}

slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
byId("previous").addEventListener("click", () => moveTo(inside[shown - 1]));
byId("next").addEventListener("click", () => moveTo(inside[shown + 1]));
document.addEventListener("pointerover", lightUp);
document.addEventListener("focusin", lightUp);
byId("dictionary").addEventListener("click", () => {
  const use = byId("text").querySelector(".lit");
  if (use) byId("text").scrollTop = use.offsetTop - 40;
});
moveTo(start);
