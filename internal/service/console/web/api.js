// Talks to the server. A failure is thrown as an Error with the fields of the server's problem, and its status.
import { h, stored } from "./dom.js";

export const hasKey = () => Boolean(stored.get("key"));

const unreachable = () => Object.assign(new Error("the console's server does not answer"), { hint: "If it was stopped, start it again with: sengi serve" });

function settle(status, text) {
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    answer = { message: text };
  }
  if (status === 200) return answer;
  if (status === 401 && hasKey()) {
    stored.set("key", "");
    dispatchEvent(new Event("signed-out"));
  }
  throw Object.assign(new Error(), answer, { status });
}

const address = (path, query) => `/api/${path}?${new URLSearchParams(query)}`;
const authorization = () => `Bearer ${stored.get("key")}`;

export async function call(method, path, { query, body, signal } = {}) {
  const options = { method, signal, headers: { Authorization: authorization() }, body: body && JSON.stringify(body) };
  const response = await fetch(address(path, query), options).catch((error) => Promise.reject(signal?.aborted ? error : unreachable()));
  return settle(response.status, await response.text());
}

export const get = (path, query, signal) => call("GET", path, { query, signal });
export const post = (path, body, signal) => call("POST", path, { body, signal });

export async function signIn(secret) {
  stored.set("key", (await post("sign-in", { secret })).key);
}

// upload uses XMLHttpRequest because fetch does not say how far it has come.
export async function upload(file, query, onProgress) {
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.open("PUT", address("files", query));
    request.setRequestHeader("Authorization", authorization());
    request.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    request.onload = resolve;
    request.onerror = () => reject(Object.assign(new Error(`${file.name} could not be sent`), { hint: "Upload the files in a folder, and not the folder. Check that the server is running." }));
    request.send(file);
  });
  return settle(request.status, request.responseText);
}

// permitted gives an address that works for a minute with no key. Path is that of a file.
export async function permitted(what, path = "") {
  const { permit } = await post("permit", { address: `/download/${what}`, path });
  return `/download/${what}?${new URLSearchParams({ path, permit })}`;
}

// download leaves the bytes to the browser, so that they never pass through the page's memory.
export async function download(what, path) {
  h("a", { href: await permitted(what, path), download: "" }).click();
}

// awaitRun gives a run once it has ended, and shows it to onProgress until then.
export async function awaitRun(id, onProgress = () => {}) {
  for (;;) {
    const run = await get(`runs/${id}`);
    if (run.state !== "RUNNING") return run;
    onProgress(run);
  }
}
