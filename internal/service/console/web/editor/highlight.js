// Cuts a script into coloured pieces. The keywords are the server's.
import { get } from "../api.js";

let keywords;

export async function loadKeywords() {
  keywords ??= Object.fromEntries(Object.entries(await get("languages")).map(([language, words]) => [language, new Set(words)]));
}

const string = String.raw`'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?`;
const number = String.raw`\b\d+(?:\.\d*)?(?:[eE][-+]?\d+)?[a-zA-Z]{0,2}\b`;
const block = String.raw`/\*[^]*?(?:\*/|$)`;

const pattern = (comment, variable) =>
  new RegExp(String.raw`(?<comment>${comment})|(?<string>${string})|(?<variable>${variable})|(?<number>${number})|(?<word>[A-Za-z_]\w*)`, "g");

const patterns = {
  pig: pattern(`--.*|${block}`, String.raw`\$\{\w*\}|\$\w+|%de[a-z]+`),
  hive: pattern(`--.*|${block}`, String.raw`\$\{[^}\n]*\}|${"`[^`\\n]*`"}`),
  jaql: pattern(`//.*|${block}`, String.raw`\$\w*|->`),
};

// highlight gives each line as a list of [text, kind].
export function highlight(language, text) {
  const lines = [[]];
  let done = 0;
  function add(end, kind) {
    text.slice(done, end).split("\n").forEach((piece, i) => {
      if (i > 0) lines.push([]);
      if (piece) lines.at(-1).push([piece, kind]);
    });
    done = end;
  }
  for (const match of text.matchAll(patterns[language])) {
    const end = match.index + match[0].length;
    let kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    if (kind === "word") {
      const isKeyword = keywords?.[language].has(language === "jaql" ? match[0] : match[0].toLowerCase()) && text[match.index - 1] !== ".";
      kind = isKeyword ? "keyword" : text[end] === "(" && "function";
    }
    if (kind) {
      add(match.index, "");
      add(end, kind);
    }
  }
  add(text.length, "");
  return lines;
}
