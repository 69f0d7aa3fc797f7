// Node's own reporters do not say which file a passing test is in, and count a file with no tests as one that passed.
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const indent = (text) => text.trimEnd().replace(/^/gm, "    ") + "\n";
const local = (file = "") => relative(".", file.startsWith("file:") ? fileURLToPath(file) : file);

export default async function* (events) {
  const names = [];
  const printed = {};
  for await (const { type, data } of events) {
    const file = local(data?.file);
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type === "test:stdout" || type === "test:stderr") {
      printed[file] = (printed[file] ?? "") + data.message;
      yield indent(data.message);
    }
    if ((type !== "test:pass" && type !== "test:fail") || data.skip || data.todo) continue;
    const whole = data.nesting === 0 && resolve(data.name) === resolve(file);
    const error = data.details?.error;
    if (type === "test:pass" && (whole || data.details?.type === "suite")) continue;
    if (error?.failureType === "subtestsFailed") continue;
    const name = whole ? "" : [...names.slice(0, data.nesting), data.name].join("::");
    const cause = error && inspect(error.cause ?? error).replace(/\n +at .*\(?node:.*?( \{)?$/gm, "$1");
    // In one piece, or a second reporter's lines would come between.
    yield `node:${type} ${JSON.stringify([file, name])}\n` + (error ? indent((whole && printed[file]) || cause) : "");
  }
  yield "node:test:end\n";
}
