// sotto's reporter for node --test. It takes the place of the usual one, so it also prints each result.
const { relative, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");
const { describe, isAssertion, write } = require("./junit.cjs");

/** @type {(text: string) => string} */
const indent = (text) => text.trimEnd().replace(/^/gm, "    ") + "\n";
/** @type {(file?: string) => string} */
const local = (file = "") => relative(".", file.startsWith("file:") ? fileURLToPath(file) : file);

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* (events) {
  /** @type {import("./junit.cjs").Result[]} */
  const results = [];
  /** @type {string[]} */
  const parents = [];
  /** @type {Record<string, string>} */
  const printed = {};
  for await (const { type, data } of events) {
    const file = local(data?.file);
    if (type === "test:start") parents.splice(data.nesting, Infinity, data.name);
    if (type === "test:stdout" || type === "test:stderr") {
      printed[file] = (printed[file] ?? "") + data.message;
      yield indent(data.message);
    }
    if ((type !== "test:pass" && type !== "test:fail") || data.skip || data.todo) continue;
    // Node counts a file with no tests as a test that passed.
    const whole = data.nesting === 0 && resolve(data.name) === resolve(file);
    const error = data.details?.error;
    if (type === "test:pass" && (whole || data.details?.type === "suite")) continue;
    if (error?.failureType === "subtestsFailed") continue;
    const names = whole ? [] : [...parents.slice(0, data.nesting), data.name];
    const cause = error?.cause ?? error;
    const failure = type === "test:pass" ? undefined : describe((whole && printed[file]) || inspect(cause));
    results.push({ file, names, failure, asserted: isAssertion(cause) });
    const title = [file, ...names].join(" ");
    yield failure === undefined ? `passed: ${title}\n` : `failed: ${title}\n${indent(failure)}`;
  }
  write(results);
};
