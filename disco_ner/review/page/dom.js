export const $ = (selector) => document.querySelector(selector);

/** An element. Its children may be strings, which stay text whatever they hold. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

/** Ask the server. A refusal or a lost connection throws an error that a person can read. */
export async function ask(path, body) {
  let response;
  try {
    response = await fetch(`api/${path}`, body === undefined ? {} : { method: "POST", body });
  } catch {
    throw new Error("The server has stopped, so that was not done. Run the same command again, and go on here.");
  }
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({ error: "Open the address that disco-ner review printed." }));
  throw Object.assign(new Error(answer.error), { status: response.status });
}
