// What the report and the atlas both do: keep the view in the address, match and mark words, copy, and keep focus in sight.
const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
// Compares two lists of numbers or truth values by their first difference.
const inOrder = (one, other) => one.map((value, index) => value - other[index]).find(Boolean) ?? 0;

function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function addressOf(view) {
  const set = Object.entries(view).filter(([, value]) => value);
  return `#${new URLSearchParams(set).toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

// One run of typing is one step for Back: its first key adds to the history, and the others replace that.
function onTyping(box, show) {
  let last = null;
  box.addEventListener("input", () => {
    show(box.value, last === location.href ? "replaceState" : "pushState");
    last = location.href;
  });
  box.addEventListener("blur", () => (last = null));
}

// The words to look for. Of a traceback only the error counts, of a call only the name, and punctuation never does.
function termsOf(query) {
  const error = [...query.matchAll(/\w(?:Error|Exception): *(\S.*)/g)].at(-1)?.[1];
  const text = (error ?? query.replace(/(?<=\w)\([^()]*\)/g, " ")).toLowerCase().replace(/\btensorflow\./g, "tf.");
  const terms = text.match(/[\p{L}\p{N}_]+(?:\.[\p{L}\p{N}_]+)*/gu) ?? text.split(/\s+/).filter(Boolean);
  return [...new Set(terms)];
}

const searchable = (text) => text.toLowerCase().replace(/\btensorflow\./g, "tf.");

function markTerms(root, terms) {
  const long = terms.filter((term) => /^[\p{L}\p{N}_.]{2,}$/u.test(term)).sort((one, other) => other.length - one.length);
  if (!long.length) return;
  const pattern = new RegExp(`(${long.join("|").replaceAll(".", "\\.")})`, "iu");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter(({ data, parentElement }) => pattern.test(data) && !parentElement.closest("button"))) {
    node.replaceWith(...node.data.split(pattern).map((part, index) => (index % 2 ? el("mark", { class: "hit" }, part) : part)));
  }
}

function unmarkTerms(root) {
  for (const mark of root.querySelectorAll(".hit")) {
    const parent = mark.parentElement;
    mark.replaceWith(mark.textContent);
    parent.normalize();
  }
}

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served without HTTPS has no clipboard object.
    const fill = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}

function copyButton(name, text) {
  const button = el("button", { type: "button", class: "copy", "aria-label": `Copy: ${name}`, "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    button.textContent = (await copyText(text)) ? "Copied" : "Not copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  return button;
}

// The helper that evaluates tensors on any release is most of a reproducer, and says nothing of the change.
function foldHelper(pre, helper) {
  const [before, after] = pre.textContent.split(helper);
  if (after === undefined) return pre;
  const label = `# ${helper.split("\n").length} lines that define evaluate(). Copy has them too.`;
  const button = el("button", { type: "button", class: "helper", title: "Show them" }, label);
  button.addEventListener("click", () => (button.replaceWith(helper), pre.focus()));
  pre.tabIndex = 0;
  pre.replaceChildren(before, button, after);
  return pre;
}

// A browser takes what lies under a sticky bar to be in view. The bar's height varies with the width.
function clearOfBar(element) {
  const bar = document.querySelector("[data-sticky]");
  if (!bar || bar.contains(element) || !(bar.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING)) return;
  const { height, bottom } = bar.getBoundingClientRect();
  const covered = bottom + 6 - element.getBoundingClientRect().top;
  if (height && covered > 6) scrollBy(0, -covered);
}

// A click is left alone: scrolling would move its target from under the pointer.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(":focus-visible")) requestAnimationFrame(() => clearOfBar(target));
});
