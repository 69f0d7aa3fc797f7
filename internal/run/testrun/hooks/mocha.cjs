// sotto's reporter for Mocha. Mocha takes only one, so this also prints each result.
const { describe, isAssertion, write } = require("./junit.cjs");

module.exports = class {
  /** @param {import("node:events").EventEmitter} runner */
  constructor(runner) {
    /** @type {import("./junit.cjs").Result[]} */
    const results = [];
    /** @type {(test: any, failure?: string, asserted?: boolean) => void} */
    const add = (test, failure, asserted) => {
      const names = test.titlePath();
      results.push({ file: test.file || test.parent?.file || "mocha", names, failure, asserted });
      console.log(failure === undefined ? `passed: ${names.join(" ")}` : `failed: ${names.join(" ")}\n${failure}`);
    };
    runner.on("pass", (test) => add(test));
    runner.on("fail", (test, error) => add(test, describe(error), test.type !== "hook" && isAssertion(error)));
    runner.once("end", () => write(results));
  }
};
