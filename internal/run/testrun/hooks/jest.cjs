// sotto's reporter for Jest.
const { describe, isAssertion, write } = require("./junit.cjs");

const assertion = /^(Error: )?(expect[(.]|assert[.(])|^\w*AssertionError/;

module.exports = class {
  /** @type {(contexts: unknown, run: {testResults: any[]}) => void} */
  onRunComplete(_, run) {
    /** @type {import("./junit.cjs").Result[]} */
    const results = [];
    for (const { testFilePath: file, testExecError, failureMessage, testResults } of run.testResults) {
      if (testExecError) results.push({ file, names: [], failure: describe(failureMessage || testExecError) });
      for (const test of testResults) {
        const names = [...test.ancestorTitles, test.title];
        if (test.status === "passed") results.push({ file, names });
        if (test.status !== "failed") continue;
        const failure = describe(test.failureMessages.join("\n"));
        const asserted = assertion.test(failure) || isAssertion(test.failureDetails?.[0]);
        results.push({ file, names, failure, asserted });
      }
    }
    write(results);
  }
};
