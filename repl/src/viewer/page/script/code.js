// Shows a definition from the program, with what its variables stood for.

/** @import { Definition } from "viewer/data.js" */
import { element, muted } from "viewer/dom.js";

const KEYWORDS = "rule|relation|action|frame|if|then|else|end|and|or|not|do|for|every|exists|because|score|default";
const TOKEN = new RegExp(
  String.raw`(?<comment>%.*)|(?<literal>(?<![\p{L}\d_])(?:'[^']*'|\d+(?:\.\d+)?))|(?<keyword>\b(?:${KEYWORDS})\b)` +
    String.raw`|(?<variable>\p{Lu}[\p{L}\d_]*)|[\p{L}\d_]+|.`,
  "gu",
);

/** @param {string} line */
function highlight(line) {
  const tokens = [...line.matchAll(TOKEN)].map(({ 0: text, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name]);
    return kind ? element("span", kind, text) : text;
  });
  const row = element("span", "");
  for (const token of tokens) row.append(token);
  return row;
}

/**
 * @param {Definition | undefined} definition
 * @param {[string, string][]} facts Names and their values, to go below the text.
 */
export function codeCard(definition, facts) {
  const pairs = facts.map(([name, value]) =>
    element("span", "", element("span", "variable", name), muted(" = "), value),
  );
  return element(
    "div",
    "card",
    definition && element("pre", "", ...definition.text.split(/\r?\n/).map(highlight)),
    element("footer", "", ...pairs, definition && muted(definition.place)),
  );
}
