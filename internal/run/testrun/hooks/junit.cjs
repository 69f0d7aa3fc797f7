// Writes the results of sotto's reporters as JUnit XML. Jest has no such reporter, and those of Node, Vitest and Mocha
// leave out a test's file or join its name to its parents' in a way that cannot be undone.
const { writeFileSync } = require("node:fs");
const { isAbsolute, join, relative } = require("node:path");

/**
 * @typedef {object} Result
 * @property {string} file
 * @property {string[]} names The test's parents and its own name. There are none if the file failed as a whole.
 * @property {string} [failure] What went wrong, with its stack, if the test failed.
 * @property {boolean} [asserted] Whether that was an assertion.
 */

/** @type {(text: string) => string} */
const escaped = (text) => text.replace(/[<>&"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @type {(results: Result[]) => void} */
exports.write = (results) => {
  const cases = results.map(({ file, names, failure, asserted }) => {
    const group = isAbsolute(file) ? relative(process.env.SOTTO_ROOT || ".", file) : file;
    const tag = asserted ? "failure" : "error";
    const body = failure === undefined ? "" : `<${tag}>${escaped(failure)}</${tag}>`;
    return `<testcase classname="${escaped(group)}" name="${escaped(names.join("::"))}">${body}</testcase>\n`;
  });
  const name = `node-${process.pid}-${process.hrtime.bigint()}.xml`;
  writeFileSync(join(__dirname, "../results", name), `<testsuite>\n${cases.join("")}</testsuite>\n`);
};

/** @type {(error: any) => boolean} Reports whether an error came from node:assert, Chai or expect. */
exports.isAssertion = (error) =>
  /assert/i.test(`${error?.name} ${error?.code}`) || Boolean(error?.matcherResult || error?.showDiff || error?.diff);

/** @type {(error: any) => string} Gives an error's message and stack, without the frames of Node and the runners. */
exports.describe = (error) => {
  const [message, stack] = [String(error?.message ?? error), String(error?.stack ?? "")];
  const text = [stack.includes(message) ? "" : message, stack, error?.diff ?? ""].filter(Boolean).join("\n");
  return text.replace(/\n +at .*(node:|node_modules\/(@?vitest|@?jest|mocha)).*/g, "");
};
