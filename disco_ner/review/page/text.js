// The note's text: its drawing, and the selection, which is always of whole words.
// The server counts in code points, and the browser in UTF-16 units.
import { $, element } from "./dom.js";

const root = $("#text");
let paragraphs = [];
let tokens = [];
let anchor = 0;
let focus = 0;
let active = false;

/** Draw the server's paragraphs, in which it has escaped the text. Those that are unchanged stay. */
export function draw(drawn, words) {
  if (words) [tokens, paragraphs, anchor, focus, active] = [words, [], 0, 0, false];
  const old = new Map(paragraphs.map((one) => [one.start, one]));
  paragraphs = drawn.map(([start, html]) =>
    old.get(start)?.html === html ? old.get(start) : { start, html, node: element("div", { innerHTML: html }) },
  );
  const kept = new Set(paragraphs.map((one) => one.node));
  for (const node of [...root.children]) if (!kept.has(node)) node.remove();
  let following = root.firstChild;
  for (const { node } of paragraphs) {
    if (node === following) following = node.nextSibling;
    else root.insertBefore(node, following);
  }
  if (words) root.parentElement.scrollTop = 0;
  if (active) show(false);
}

/** The first selected word and the one after the last, or null. */
export const selected = () => (active ? [Math.min(anchor, focus), Math.max(anchor, focus) + 1] : null);

export function select(first, last = first, scroll = true) {
  if (!tokens.length) return;
  [anchor, focus] = [first, last].map((word) => Math.max(0, Math.min(word, tokens.length - 1)));
  active = true;
  show(scroll);
}

export function clear() {
  active = false;
  getSelection().removeAllRanges();
}

export function step(by, extend) {
  const from = extend || !active ? focus : selected()[by > 0 ? 1 : 0] - (by > 0);
  const word = active ? from + by : from;
  select(extend && active ? anchor : word, word);
}

/** Go to the word above or below. An entity's words are boxes, which the browser's own caret gets stuck in. */
export function stepLine(by, extend) {
  const here = box(focus);
  const distance = (word) => Math.abs(box(word).left - here.left);
  let best = focus;
  const inside = (word) => word >= 0 && word < tokens.length;
  while (inside(best + by) && Math.abs(box(best).top - here.top) < 8) best += by;
  const { top } = box(best);
  for (let word = best; inside(word) && Math.abs(box(word).top - top) < 8; word += by) {
    if (distance(word) < distance(best)) best = word;
  }
  select(extend && active ? anchor : best, best);
}

/** Take the selection that the mouse made, grown to whole words. Says whether it was a drag. */
export function adopt() {
  const selection = getSelection();
  if (!selection.rangeCount || !root.contains(selection.anchorNode)) return false;
  const range = selection.getRangeAt(0);
  const start = offset(range.startContainer, range.startOffset, 0);
  const end = offset(range.endContainer, range.endOffset, Infinity);
  const dragged = start < end;
  const first = firstWhere(tokens, (token) => token[1] > start - !dragged);
  const touching = !dragged && tokens[first + 1]?.[0] === start && tokens[first][1] - tokens[first][0] === 1;
  if (dragged) select(first, Math.max(first, firstWhere(tokens, (token) => token[0] >= end) - 1), false);
  else select(first + touching, first + touching, false);
  return dragged;
}

function firstWhere(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function offset(node, at, outside) {
  if (node === root) return paragraphs[at]?.start ?? Infinity;
  const paragraph = paragraphs.find((one) => one.node.contains(node));
  if (!paragraph) return outside;
  const range = new Range();
  range.setStart(paragraph.node, 0);
  range.setEnd(node, at);
  return paragraph.start + [...range.toString()].length;
}

/** The text node, and the place in it, before the character at an offset or after it. */
function place(at, after) {
  const paragraph = paragraphs[firstWhere(paragraphs, (one) => one.start > at) - 1];
  const walker = document.createTreeWalker(paragraph.node, NodeFilter.SHOW_TEXT);
  for (let left = at - paragraph.start; walker.nextNode(); ) {
    const characters = [...walker.currentNode.data];
    if (left < characters.length) return [walker.currentNode, characters.slice(0, left + after).join("").length];
    left -= characters.length;
  }
  return [paragraph.node, 0];
}

function box(word) {
  const range = new Range();
  range.setStart(...place(tokens[word][0], 0));
  range.setEnd(...place(tokens[word][0], 1));
  return range.getBoundingClientRect();
}

function show(scroll) {
  const [first, end] = selected();
  getSelection().setBaseAndExtent(...place(tokens[first][0], 0), ...place(tokens[end - 1][1] - 1, 1));
  if (!scroll) return;
  const [word, frame] = [box(focus), root.parentElement.getBoundingClientRect()];
  if (word.top < frame.top + 20 || word.bottom > frame.bottom - 60) {
    root.parentElement.scrollBy(0, word.top - frame.top - frame.height / 3);
  }
}
