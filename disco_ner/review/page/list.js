// The list of notes, of which only the rows in view exist, and the model's score so far.
import { $, ask, element } from "./dom.js";

const ROW = 28;
const frame = $("#notes");
let ids = [];
let states = [];
let order = [];
let current = 0;
let ranked = false;
let open = () => {};

export function start(overview, opener) {
  [ids, states, open] = [overview.ids, overview.states, opener];
  order = [...ids.keys()];
  frame.onscroll = draw;
  new ResizeObserver(draw).observe(frame);
}

export function mark(number, state) {
  if (number !== current || !frame.querySelector("[aria-current]")) reveal(number);
  [current, states[number]] = [number, state];
  draw();
}

export const setState = (number, state) => void (states[number] = state);

/** The note so many places on from the open one, if there is one. */
export const beside = (by) => order[order.indexOf(current) + by];

/** The next note that is not accepted, going round. */
export function nextWaiting() {
  const at = order.indexOf(current);
  return [...order.slice(at + 1), ...order.slice(0, at)].find((number) => states[number] !== "accepted");
}

/** Put the least certain first, or back. The server ranks some more notes at each call. */
export async function toggleOrder() {
  ranked = !ranked;
  $("#order").ariaPressed = String(ranked);
  for (let doubts = []; ranked && doubts.length < ids.length; ) {
    doubts = await ask("doubts");
    if (!ranked) break;
    order = [...ids.keys()].sort((a, b) => (doubts[b] ?? -1) - (doubts[a] ?? -1));
    draw(doubts.length < ids.length ? ` · ranking ${Math.floor((100 * doubts.length) / ids.length)}%` : "");
  }
  if (!ranked) order = [...ids.keys()];
  frame.scrollTop = 0;
  draw();
}

function reveal(number) {
  const top = order.indexOf(number) * ROW;
  frame.firstChild.style.height = `${ids.length * ROW}px`;
  if (top < frame.scrollTop || top + ROW > frame.scrollTop + frame.clientHeight) frame.scrollTop = top - 3 * ROW;
}

function draw(remark) {
  const done = states.filter((state) => state === "accepted").length;
  const counted = `${done.toLocaleString()} of ${ids.length.toLocaleString()} accepted`;
  $("#progress").textContent = counted + (typeof remark === "string" ? remark : "");
  const first = Math.floor(frame.scrollTop / ROW);
  const rows = order.slice(first, first + frame.clientHeight / ROW + 2).map((number, at) => {
    const properties = { className: states[number], title: states[number], tabIndex: -1 };
    const row = element("button", { ...properties, onmousedown: () => open(number) }, ids[number]);
    row.style.top = `${(first + at) * ROW}px`;
    row.ariaCurrent = number === current ? "true" : null;
    return row;
  });
  frame.firstChild.replaceChildren(...rows);
}

export async function showScore() {
  const score = await ask("score");
  const percent = (right, all) => (all ? `${Math.round((100 * right) / all)}% of ${all.toLocaleString()}` : "");
  const { tp, fp, fn } = score.all;
  const rows = [
    ["Entities found", percent(tp, tp + fn)],
    ["Guesses right", percent(tp, tp + fp)],
    ["F1", tp + fp + fn ? (100 * score.all.f1).toFixed(1) : ""],
    ["With gaps, found", percent(score.discontinuous.tp, score.discontinuous.tp + score.discontinuous.fn)],
    ["Attributes right", percent(...score.attributes)],
    ["Codes right", percent(...score.codes)],
  ].filter(([, value]) => value);
  $("#score").replaceChildren(
    element("h2", {}, "The model so far"),
    ...rows.map(([name, value]) => element("p", {}, element("small", {}, name), value)),
    element("small", {}, score.notes ? "" : "Its score appears once you accept a note."),
  );
}
