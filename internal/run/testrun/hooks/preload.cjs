// Node loads this before every program. If that is Jest, Vitest or Mocha, it gets the arguments that select tests and
// add sotto's reporter. Programs that the tests themselves start are left alone.
const { realpathSync } = require("node:fs");
const { delimiter, join, resolve } = require("node:path");

const { argv, env } = process;
const pattern = env.SOTTO_TEST_PATTERN;
const files = (env.SOTTO_TEST_FILES || "").split("\n").filter(Boolean);
const paths = files.map((file) => resolve(env.SOTTO_ROOT || ".", file));

/** @type {(option: RegExp) => boolean} */
const given = (option) => argv.slice(2).some((argument) => option.test(argument));
/** @type {(condition: unknown, ...words: string[]) => string[]} */
const when = (condition, ...words) => (condition ? words : []);
/** @type {(option: string, file: string) => string[]} */
const report = (option, file) => when(!env.SOTTO_RESULTS, `${option}=default`, `${option}=${join(__dirname, file)}`);
const byName = () => when(pattern && !given(/^(-t|--test-?[nN]ame-?[pP]attern)/), `--testNamePattern=${pattern}`);
const orNone = () => when(!given(/^--pass-?[wW]ith/), "--passWithNoTests=true");

/** @type {[RegExp, () => string[]][]} */
const runners = [
  [
    /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    () => [
      ...when(paths.length, ...orNone(), "--testLocationInResults=false"), // A list must not come just before a path.
      ...paths.map((path) => path.replace(/[^\w/-]/g, ".")),
      ...report("--reporters", "jest.cjs"),
      ...byName(),
    ],
  ],
  [
    /\/vitest\/vitest\.mjs$/,
    () => [...report("--reporter", "vitest.mjs"), ...byName(), ...when(paths.length, ...paths, ...orNone())],
  ],
  [
    /\/mocha\/bin\/_?mocha(\.js)?$/,
    () => [
      ...when(!env.SOTTO_RESULTS, `--reporter=${join(__dirname, "mocha.cjs")}`),
      ...when(pattern && !given(/^(-[gfi]|--f?grep|--invert)/), `--grep=${pattern}`),
    ],
  ],
];

/** @type {() => string} */
function mainScript() {
  try {
    return realpathSync(argv[1]);
  } catch {
    return argv[1] || ""; // There is none, or Yarn keeps it in an archive.
  }
}

if (!env.SOTTO_IN_RUNNER) {
  const script = mainScript();
  const runner = runners.find(([name]) => name.test(script));
  const bin = resolve(__dirname, "../bin");
  if (runner) {
    env.SOTTO_IN_RUNNER = "1";
    argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...runner[1]());
  } else if (env.PATH && !env.PATH.split(delimiter).includes(bin)) {
    env.PATH = bin + delimiter + env.PATH; // wrapper.sh took itself off, and this may be a package manager.
  }
  if (/\/yarn[^/]*\.c?js$/.test(script) && !env.SOTTO_NODE) {
    env.SOTTO_NODE = process.execPath; // Yarn's scripts get Node from here, and not from PATH.
    process.execPath = join(bin, "node");
  }
}
