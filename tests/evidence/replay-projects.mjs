// The projects whose histories can be replayed. Muster and the plain script get the same `setup` and `test`.
//
// `source` and `tests` match paths. `packages` are installed from npm once, into the folder that `setup` is given.
// `plant.site` matches the first line of a function and captures its indent and one parameter. `plant.change` is a
// line that changes what that function does for one input, and `plant.probe` is a line that creates a file.

const NEXTEST_CONFIG = [
  "[profile.default]",
  "fail-fast = false",
  'slow-timeout = { period = "5s", terminate-after = 2 }',
  'junit.path = "junit.xml"',
];

export const PROJECTS = {
  // github.com/tkem/cachetools
  cachetools: {
    source: /^(src\/)?cachetools\/.*\.py$/,
    tests: /^tests\//,
    test: "PYTHONPATH=src pytest -q --junitxml=junit.xml",
    junit: "junit.xml",
    plant: {
      site: /^( +)def __\w+__\(self, (key)\b.*\):$/,
      change: (parameter) => `    if ${parameter} == "planted": return None`,
      probe: (file) => `    open("${file}", "w").close()`,
    },
  },

  // github.com/pillarjs/path-to-regexp. Its older commits used Jest, whose globals Vitest provides.
  "path-to-regexp": {
    source: /^src\/index\.ts$/,
    tests: /\.spec\.ts$/,
    packages: ["vitest@3.2.4", "vite@6.4.1", "semver@7.7.2", "@borderless/ts-scripts@0.15.0"],
    setup: (tools) =>
      `mkdir node_modules && ln -s ${tools}/node_modules/* ${tools}/node_modules/.bin node_modules`,
    // cases.spec.ts holds only data, and redos.spec.ts runs a slow analyser on each pattern.
    test: "node_modules/.bin/vitest run --globals --passWithNoTests --exclude src/redos.spec.ts --reporter=junit --outputFile=junit.xml",
    junit: "junit.xml",
    plant: {
      site: /^( *)(?:export )?function\*? \w+\((\w+): string\b.*\{$/,
      change: (parameter) => `  if (${parameter} === "planted") throw new TypeError("Reserved word");`,
      probe: (file) => `  process.getBuiltinModule("fs").writeFileSync("${file}", "");`,
    },
  },

  // github.com/maciejhirsz/json-rust
  "json-rust": {
    source: /^src\/.*\.rs$/,
    tests: /^tests\//,
    setup: () => `mkdir -p .config && printf '%s\\n' '${NEXTEST_CONFIG.join("' '")}' > .config/nextest.toml`,
    test: "cargo nextest run",
    junit: "target/nextest/default/junit.xml",
    plant: {
      site: /^( *)(?:pub )?fn \w+.*[( ]([a-z]\w*): &(?:'\w+ )?str[,)].*\{$/,
      change: (parameter) => `    if ${parameter} == "planted" { panic!("Reserved word"); }`,
      probe: (file) => `    let _ = ::std::fs::File::create("${file}");`,
    },
  },
};
