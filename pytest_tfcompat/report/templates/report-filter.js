// Which of a report's items a query keeps: those that give a pasted error, or else those that have its words.
const errorData = JSON.parse($("errors").textContent);
const errorRules = compileRules(errorData.rules);
const knownErrors = new Map(Object.entries(errorData.known));

// The scripts are left out: their helper code would match nearly any word.
function itemOf(element) {
  const copy = element.querySelector(".script") ? element.cloneNode(true) : element;
  for (const script of copy.querySelectorAll(".script")) script.remove();
  return {
    element,
    text: searchable(`${copy.textContent} ${element.dataset.item}`),
    module: element.dataset.module?.toLowerCase(),
    changes: JSON.parse(element.closest("[data-changes]").dataset.changes),
    ids: JSON.parse(element.dataset.ids ?? "[]"),
  };
}

// Whether an item is the survey's finding about the very name or keyword that an error complains of.
function isNamedBy({ element, module, ids }, { kind, name, facts }) {
  const symbols = element.dataset.item.split(" ");
  if (kind === "name") return element.matches(".name") && (symbols.includes(name) || `${name.toLowerCase()}.`.startsWith(`${module}.`));
  const owners = facts.holds("anyones") || facts.holds("stranger") ? [] : [...facts.get("owner"), ...ownersOf(facts)].map(lastPart);
  if (kind === "attribute") return element.matches(".name") && owners.some((owner) => symbols[0].endsWith(`.${owner}.${name}`));
  return ["keyword", "required"].includes(kind) && ids.some((id) => id.endsWith(`/${name}`)) && symbols.some((each) => owners.includes(lastPart(each)));
}

// A report lists a member under the class that defines it, and an error names the class that inherits it.
const mayInherit = ({ element }, { name, facts }) =>
  element.matches(".name") && facts.holds("kind:attribute compound-name !anyones") && new RegExp(`\\.[A-Z]\\w*\\.${name}$`).test(element.dataset.item);

// `claim` says what the items that are `found` have to do with an error, if the query is a known one.
function filterItems(items, query) {
  const pasted = query.trim() && readPasted(errorRules, query);
  const judged = pasted ? items.map((item) => [item, item.ids.flatMap((id) => knownErrors.get(id) ?? []).map((known) => judge(pasted, known)).filter(Boolean)]) : [];
  const sure = judged.filter(([item, all]) => all.some(({ needs }) => !needs) || pasted.complaints.some((each) => isNamedBy(item, each)));
  const isLike = ({ alike, isListed }) => (alike >= SAME || isListed) && !pasted.facts.holds("foreign");
  const possible = judged.filter(([item, all]) => all.some(isLike) || pasted.complaints.some((each) => mayInherit(item, each)));
  if (sure.length || possible.length) {
    const terms = pasted.complaints.map(({ name }) => lastPart(name).toLowerCase());
    return { found: (sure.length ? sure : possible).map(([item]) => item), terms, claim: sure.length ? " can give this error" : " may give this error, as may a mistake" };
  }
  const terms = termsOf(query);
  // The words of an error are whole ones: 'acc' is not "accuracy".
  const has = (text, term) => text.includes(term) && (!pasted?.isError || wordsOf(text).includes(lastPart(term)));
  const matches = ({ text, module }) => terms.every((term) => has(text, term) || (module && term.startsWith(`${module}.`)));
  return { found: items.filter(matches), terms, claim: "" };
}
