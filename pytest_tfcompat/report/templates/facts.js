// Evaluates the tables of records/rules.py, as records/facts.py does. The terms are those of records/matching.py.
const [NONE, ALIKE, CLOSE, SAME, EXACT] = [0, 1, 2, 3, 4];

class Facts {
  constructor(rules, terms) {
    Object.assign(this, { rules, terms, workedOut: new Map() });
  }

  plus(terms) {
    return new Facts(this.rules, { ...this.terms, ...terms });
  }

  get(name) {
    const [term, conditions] = [this.terms[name] ?? [], this.rules.definitions[name]];
    if (!conditions && typeof term !== "function") return /^\d+$/.test(name) ? Number(name) : term;
    if (!this.workedOut.has(name)) this.workedOut.set(name, conditions ? conditions.some((each) => this.holds(each)) : term(this));
    return this.workedOut.get(name);
  }

  holds(condition) {
    const test = (left, operator, right) =>
      operator === ">=" ? left >= this.get(right)
      : operator ? left.some((value) => (operator === ":" ? right.split(",") : this.get(right)).includes(value))
      : Boolean(left.length ?? left);
    return [...condition.matchAll(everyMatch(this.rules.test))].every(([, not, left, ...rest]) => test(this.get(left), ...rest) !== Boolean(not));
  }

  answer(table) {
    return table.find(([condition]) => this.holds(condition))[1];
  }
}

function withPatterns(rules, terms) {
  const found = (pattern, text) => [...text.matchAll(everyMatch(pattern))].map(([all, group]) => group ?? all);
  const usable = rules.termPatterns.filter(([, , source]) => terms[source]);
  return { ...terms, ...Object.fromEntries(usable.map(([pattern, name, source]) => [name, terms[source].flatMap((text) => found(pattern, text))])) };
}

function mostTogether(places, pairs, span) {
  const hits = pairs.flatMap((pair) => (places.get(pair) ?? []).map((place) => [place, pair])).sort(([a], [b]) => a - b);
  const latest = new Map();
  return hits.reduce((most, [place, pair]) => Math.max(most, [...latest.set(pair, place).values()].filter((at) => at >= place - span).length), 0);
}

function factsOf(rules, pasted) {
  const { frames, words, places, hasType } = pasted;
  const raisers = frames.filter(({ isUsers, isFramework }) => isUsers || isFramework).slice(-1);
  const [ending, sentence, pairs] = [pasted.text.slice(-rules.ending), ` ${words.join(" ")} `, [...places.keys()]];
  const classes = [...ending.split("rguments received by")[0].matchAll(everyMatch(rules.class))];
  const publicOwner = (facts, side) => {
    const [kind, name, owner] = ["kind", "name", "owner"].map((field) => facts.get(side + field).join(""));
    return ownersOf(about(facts, { kind, name, owner }))[0] ?? owner;
  };
  return new Facts(rules, withPatterns(rules, {
    ending: [ending],
    line: [pasted.line],
    code: [pasted.source],
    frames: frames.length,
    types: hasType,
    length: words.length - hasType,
    pairs,
    classes: [[...new Set(classes.map(([, name]) => rules.classKinds.find(([pattern]) => pattern.test(name))?.[1] ?? name))].sort().join(",")],
    raiser: raisers.map(({ name }) => name),
    "raiser-place": raisers.map(({ place }) => place),
    "raised-by-user": raisers[0]?.isUsers,
    "raised-by-framework": raisers[0]?.isFramework,
    "shows-framework": frames.some(({ isFramework }) => isFramework),
    "says-it-all": (facts) => sentence.includes(` ${facts.get("known.said")} `),
    "says-the-names": (facts) => facts.get("known.names").every((name) => sentence.includes(` ${name} `)),
    "begins-it": (facts) => `${facts.get("known.said")} `.startsWith(`${words.slice(Number(hasType)).join(" ")} `),
    "only-its-pairs": (facts) => pairs.every((pair) => ` ${facts.get("known.said")} `.includes(` ${pair} `)),
    "shared-prose": (facts) => facts.get("known.prose").filter((pair) => places.has(pair)).length,
    together: (facts) => mostTogether(places, facts.get("known.opening"), facts.get("known.span")),
    "fits-a-pattern": (facts) => facts.get("known.words").some((word) => /^[\w*]+$/.test(word) && new RegExp(`^${word.replaceAll("*", ".*")}$`).test(facts.get("word")[0])),
    "ever-there": true, // A page has no list of all names. What needs this is only ever offered as possible.
    "familiar-owner": (facts) => facts.get("owner").some((owner) => guessedClass(rules, owner, "") || usualNames(rules, owner).length),
    "same-public-owner": (facts) => publicOwner(facts, "") === publicOwner(facts, "known."),
  }));
}

const about = (facts, complaint) => facts.plus(withPatterns(facts.rules, Object.fromEntries(Object.entries(complaint).map(([field, value]) => [field, value ? [value] : []]))));

// The public classes or functions that a complaint may be about.
function ownersOf(facts) {
  const [owner, name] = ["owner", "name"].map((field) => facts.get(field).join(""));
  if (facts.holds("anyones")) return [];
  const found = usualNames(facts.rules, owner);
  return found.length || !facts.holds("kind:attribute !stranger") ? found : [guessedClass(facts.rules, owner, name)].filter(Boolean);
}

const bestFirst = (one, other) => one.needs - other.needs || other.alike - one.alike;

// A page cannot run `scan`, so a judgement that `needs` it is never sure. Nothing if the user's is another error.
function judge(pasted, [terms, complaints]) {
  const { rules } = pasted.facts;
  if (pasted.hasType && terms["known.type"]?.some((type) => !pasted.vocabulary.has(type.toLowerCase()))) return;
  if (complaints.length) {
    const pairs = complaints.flatMap((old) => pasted.complaints.map(({ facts }) => facts.plus({ ...terms, ...old })));
    const judged = pairs.map((pair) => [pair, pair.answer(rules.complaints)]).filter(([, judgement]) => judgement);
    return judged.map(([pair, [alike, needs]]) => ({ alike, needs, isListed: pair.holds("listed") || pair.holds("known.renamed") })).sort(bestFirst)[0];
  }
  const both = pasted.facts.plus(terms);
  const alike = both.answer(rules.likeness);
  return alike === NONE ? undefined : { alike, needs: both.answer(rules.needs) };
}
