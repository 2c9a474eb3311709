// The chosen entity's label, attributes and concept, and the search for another concept.
import { $, ask, element } from "./dom.js";

const KEYS = [..."1234567890qwrtioaghvbm"]; // those that no other action has
let groups = [];
let searchable = false;
let edit = () => {};

export function start(overview, editor) {
  [searchable, edit] = [overview.concepts, editor];
  const keys = KEYS.values();
  const choice = (text, change) => ({ text, change, key: keys.next().value });
  groups = Object.entries(overview.attributes).map(([name, values]) => [
    name,
    values.map((value) => choice(String(value ?? "unset"), { kind: "attribute", name, value })),
  ]);
  if (overview.labels.length > 1) {
    groups.push(["label", overview.labels.map((name) => choice(name, { kind: "label", name }))]);
  }
}

/** The edit that a key stands for, if it is one of the panel's. */
export const changeFor = (key) => groups.flatMap(([, choices]) => choices).find((one) => one.key === key)?.change;

export function draw(entity, find) {
  if (!entity) {
    const hint = "Click an entity, or press J, to change it. To add one, select its words and press E.";
    return $("#entity").replaceChildren(element("p", { className: "hint" }, hint));
  }
  const row = (name, buttons) =>
    element("div", { className: "choice" }, element("h2", {}, name), element("div", { className: "values" }, ...buttons));
  const button = ({ text, change, key }) => {
    const held = change.kind === "label" ? entity.label === change.name : (entity.attributes[change.name] ?? null) === change.value;
    const properties = { ariaPressed: String(held), onclick: () => edit(change) };
    return element("button", properties, key && element("kbd", {}, key.toUpperCase()), text);
  };
  const concepts = entity.concepts.map(named).join(" + ");
  const concept = searchable ? element("button", { onclick: find }, element("kbd", {}, "C"), concepts || "No concept") : concepts;
  $("#entity").replaceChildren(
    element("strong", {}, entity.text),
    element("small", {}, entity.score === null ? entity.label : `${entity.label} · the model is ${Math.round(100 * entity.score)}% sure`),
    ...(concept ? [row("concept", [concept])] : []),
    ...groups.map(([name, choices]) => row(name, choices.map(button))),
  );
}

const named = (concept) => `${concept.id} ${concept.name ?? ""}`;

/** Let the person pick a concept, or none, starting from the entity's words. */
export function search(entity) {
  if (!searchable) throw new Error("To pick concepts, start the review with --terminology.");
  const [dialog, input, list] = [$("#search"), $("#search input"), $("#search [role=listbox]")];
  let [options, at, looking] = [[null], 0, Promise.resolve()];
  const pick = (value) => {
    dialog.close();
    edit({ kind: "concept", value });
  };
  const show = () =>
    list.replaceChildren(
      ...options.map((concept, place) => {
        const properties = { role: "option", ariaSelected: String(place === at), onclick: () => pick(concept) };
        return element("div", properties, concept ? named(concept) : "No concept");
      }),
    );
  input.oninput = () => {
    const query = input.value;
    looking = ask("concepts", query).then((found) => {
      if (query === input.value) [options, at] = [[...found, null], 0];
      show();
    }, () => dialog.close());
  };
  input.onkeydown = async (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    await looking;
    at = (at + by + options.length) % options.length;
    if (by) show();
    else if (dialog.open) pick(options[at]);
  };
  input.value = entity.text.replaceAll(" … ", " ");
  list.replaceChildren();
  dialog.showModal();
  input.select();
  input.oninput();
}
