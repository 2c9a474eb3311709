// The keys and the mouse. The server makes each edit and stores it, and only then is it drawn.
import { $, ask } from "./dom.js";
import * as list from "./list.js";
import * as panel from "./panel.js";
import * as text from "./text.js";

let number = 0;
let note = { entities: [] };
let chosen = null;
let lastLabel = "";
let queue = Promise.resolve();

/** Actions run in turn, so that quick typing acts on what the last key made. */
function run(action) {
  queue = queue.then(() => (say(""), action())).catch((error) => say(error.message));
}

function say(message) {
  Object.assign($("#message"), { textContent: message, hidden: !message });
}

const entity = () => note.entities.find((one) => one.number === chosen);

function choose(which) {
  chosen = which ?? null;
  const rule = `#text i[data-n="${chosen}"]{--c:var(--chosen)!important;filter:none!important}`;
  $("#chosen").textContent = `${rule}#text i.part[data-n="${chosen}"]{box-shadow:0 -1.5em 0 0 #c4550022}`;
  panel.draw(entity(), () => run(actions.concept));
}

function show(view) {
  note = view;
  $("#title").textContent = view.id;
  $("#state").textContent = { new: "", edited: "edited, not accepted", accepted: "accepted" }[view.state];
  text.draw(view.paragraphs, view.tokens);
  list.mark(number, view.state);
  choose(view.chosen ?? (view.tokens ? null : chosen));
}

async function open(wanted) {
  if (wanted === undefined) return;
  const view = await ask(`notes/${wanted}`);
  number = wanted;
  show(view);
}

async function edit(change) {
  const status = (textContent, className = "") => Object.assign($("#saved"), { textContent, className });
  const before = $("#saved").textContent;
  status("Saving…");
  try {
    const request = { revision: note.revision, entity: chosen, words: text.selected(), ...change };
    show(await ask(`notes/${number}`, JSON.stringify(request)));
    if (change.kind === "label") lastLabel = change.name;
    status("Saved");
  } catch (error) {
    if (error.status === 400) status(before);
    else status("Not saved", "failed");
    if (error.status === 409) await open(number);
    throw error;
  }
}

/** The next entity after the chosen one, or after the selection if that has moved away from it. */
function go(by) {
  const [entities, words] = [note.entities, text.selected()];
  const here = entity()?.words.some(([first, end]) => !words || (first <= words[0] && words[0] < end));
  const after = entities.findIndex((one) => one.words[0][0] >= (words?.[0] ?? 0));
  const at = here ? entities.indexOf(entity()) + by : (after < 0 ? entities.length : after) - (by < 0);
  const target = entities.at(at % entities.length);
  if (!target) return;
  choose(target.number);
  text.select(target.words[0][0], target.words[0][1] - 1);
}

const actions = {
  ...Object.fromEntries(["join", "cut", "share", "delete", "undo", "redo"].map((kind) => [kind, () => edit({ kind })])),
  add: () => edit({ kind: "add", name: lastLabel }),
  next: () => go(1),
  previous: () => go(-1),
  nextNote: () => open(list.beside(1)),
  previousNote: () => open(list.beside(-1)),
  list: () => document.body.classList.toggle("toggled"),
  order: () => void list.toggleOrder().catch((error) => say(error.message)),
  concept() {
    if (!entity()) throw new Error("Choose an entity first: click it, or press J.");
    panel.search(entity());
  },
  async accept() {
    await edit({ kind: "accept" });
    const following = list.nextWaiting();
    if (following === undefined) say("Every note is accepted. You can stop the command with Ctrl-C.");
    await open(following);
    await list.showScore();
  },
};

const KEYS = {
  e: actions.add, s: actions.share, f: actions.join, x: actions.cut, c: actions.concept,
  d: actions.delete, delete: actions.delete, backspace: actions.delete, z: actions.undo, y: actions.redo,
  j: actions.next, k: actions.previous, n: actions.nextNote, p: actions.previousNote,
  l: actions.list, u: actions.order, enter: actions.accept,
  ",": () => edit({ kind: "start", by: -1 }), ".": () => edit({ kind: "start", by: 1 }),
  "[": () => edit({ kind: "end", by: -1 }), "]": () => edit({ kind: "end", by: 1 }),
  arrowleft: (extend) => text.step(-1, extend), arrowright: (extend) => text.step(1, extend),
  arrowup: (extend) => text.stepLine(-1, extend), arrowdown: (extend) => text.stepLine(1, extend),
  escape: () => (text.clear(), choose(null)),
};

document.addEventListener("keydown", (event) => {
  let key = event.key.toLowerCase();
  const command = (event.ctrlKey && !event.altKey) || event.metaKey; // Ctrl with Alt is AltGr, which types [
  if (command && key === "z" && event.shiftKey) key = "y";
  const onButton = key === "enter" && event.target.closest("button");
  if (event.target.closest("dialog[open]") || onButton || (command && !"zy".includes(key))) return;
  const change = panel.changeFor(key);
  const action = change ? () => edit(change) : KEYS[key];
  if (!action) return;
  event.preventDefault();
  if (!(event.repeat && key === "enter")) run(() => action(event.shiftKey)); // a held key must accept no note unseen
});

// A click on a button leaves the selection, and the keyboard, with the text.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
document.addEventListener("click", (event) => {
  const action = actions[event.target.closest("[data-action]")?.dataset.action];
  if (action) run(action);
});

// A click chooses the entity under it, and a second click the next that has that word. A drag only selects.
$("main").addEventListener("mouseup", (event) => {
  if (text.adopt() || !event.target.closest("b")) return;
  const parts = [...event.target.closest("b").querySelectorAll("i.part")].map((bar) => Number(bar.dataset.n));
  const bar = event.target.dataset.n;
  if (bar || parts.length) run(() => choose(bar ? Number(bar) : parts[(parts.indexOf(chosen) + 1) % parts.length]));
});
$("main").addEventListener("mousedown", (event) => event.shiftKey || getSelection().removeAllRanges());

// Another tab may have gone on meanwhile.
window.addEventListener("focus", () =>
  ask("overview").then(({ states }) => states.forEach((state, at) => list.setState(at, state)), () => {}),
);

run(async () => {
  const overview = await ask("overview");
  list.start(overview, (wanted) => run(() => open(wanted)));
  panel.start(overview, (change) => run(() => edit(change)));
  await open(overview.first);
  await list.showScore();
});
