// sotto's reporter for Vitest.
import junit from "./junit.cjs";

/** @type {(task: any, file: string, names: string[]) => import("./junit.cjs").Result[]} */
function resultsOf(task, file, names) {
  const { state, errors = [] } = task.result ?? {};
  const inside = (task.tasks ?? []).flatMap((/** @type {any} */ part) => resultsOf(part, file, [...names, part.name]));
  if (state === "fail" && (errors.length > 0 || !task.tasks)) {
    const failure = errors.map(junit.describe).join("\n");
    return [...inside, { file, names, failure, asserted: junit.isAssertion(errors[0]) }];
  }
  return state === "pass" && !task.tasks ? [{ file, names }] : inside;
}

export default class {
  written = false;

  /** @type {(modules: {task: any}[]) => void} Vitest calls this from version 3, and onFinished up to that. */
  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task));
  }

  /** @type {(files?: any[]) => void} */
  onFinished(files = []) {
    if (!this.written) junit.write(files.flatMap((file) => resultsOf(file, file.filepath, [])));
    this.written = true;
  }
}
