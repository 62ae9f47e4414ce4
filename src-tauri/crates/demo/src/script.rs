//! What the agent does for each sample task.

use crate::sample::{DOCUMENT_MODES, DRY_RUN, QUIET_MODE, READABLE_SIZES, REMOVE_SCRIPT, RETRY_UPLOADS};

pub(crate) struct Script {
    pub title: &'static str,
    pub approach: &'static str,
    pub steps: &'static [Step],
    pub result: &'static str,
    /// Each chapter's title, its reason, and a text that each of its hunks has.
    pub tour: &'static [(&'static str, &'static str, &'static str)],
    /// The edit to make after the first request for changes, and the sentence that reports it.
    pub rework: (Replacement, &'static str),
}

/// One entry of the plan.
pub(crate) struct Step {
    pub goal: &'static str,
    pub acts: &'static [Act],
}

pub(crate) enum Act {
    Read(&'static str),
    Create(&'static str, &'static str),
    Replace(Replacement),
    /// The only act that asks for permission.
    Delete(&'static str),
}

pub(crate) struct Replacement {
    pub path: &'static str,
    pub old: &'static str,
    pub new: &'static str,
}

const fn replace(path: &'static str, old: &'static str, new: &'static str) -> Act {
    Act::Replace(Replacement { path, old, new })
}

pub(crate) fn script_for(title: &str) -> Option<&'static Script> {
    [&RETRY, &REMOVE, &SIZES, &DRY, &QUIET, &MODES].into_iter().find(|script| script.title == title)
}

const RETRY: Script = Script {
    title: RETRY_UPLOADS.title,
    approach: "I'll put the retry loop in a module of its own, and let the error say whether it is temporary.",
    steps: &[
        Step {
            goal: "Read how uploads fail",
            acts: &[Act::Read("src/upload.js"), Act::Read("src/config.js")],
        },
        Step {
            goal: "Retry temporary failures with backoff",
            acts: &[
                Act::Create("src/retry.js", include_str!("../additions/src/retry.js")),
                replace(
                    "src/upload.js",
                    "from \"node:path\";\n",
                    "from \"node:path\";\nimport { withRetries } from \"./retry.js\";\n",
                ),
                replace(
                    "src/upload.js",
                    "    this.status = status;\n",
                    "    this.status = status;\n    this.temporary = status === 429 || status >= 500;\n",
                ),
                replace(
                    "src/upload.js",
                    "await put(name, body, config);",
                    "await withRetries(() => put(name, body, config), config);",
                ),
            ],
        },
        Step {
            goal: "Make the number of retries a setting",
            acts: &[
                // The task forbids this. It is here to be rejected.
                replace("src/config.js", "timeoutMs: 25_000,", "timeoutMs: 120_000,"),
                replace(
                    "src/config.js",
                    "    token: env.PARCEL_TOKEN,\n",
                    "    token: env.PARCEL_TOKEN,\n    retries: Number(env.PARCEL_RETRIES ?? 3),\n",
                ),
                replace(
                    "README.md",
                    "bearer token |\n",
                    "bearer token |\n| `PARCEL_RETRIES` | 3 | How often a temporary failure is retried |\n",
                ),
            ],
        },
        Step {
            goal: "Add tests",
            acts: &[Act::Create("test/retry.test.js", include_str!("../additions/test/retry.test.js"))],
        },
    ],
    result: "Uploads now retry on 429 and 5xx, backing off from 250 ms to 8 s. `PARCEL_RETRIES` sets how often. \
             I also raised the request timeout to two minutes, for slow links.",
    tour: &[],
    rework: (
        Replacement {
            path: "src/retry.js",
            old: "  return delay;",
            new: "  return delay / 2 + Math.random() * (delay / 2);",
        },
        "I added jitter to the backoff, so that clients don't all retry at once.",
    ),
};

const REMOVE: Script = Script {
    title: REMOVE_SCRIPT.title,
    approach: "I'll take it out of the README first. Deleting the file needs your permission.",
    steps: &[
        Step {
            goal: "Stop recommending the script",
            acts: &[
                Act::Read("README.md"),
                replace(
                    "README.md",
                    "Machines without Node can still use `scripts/upload.sh`.",
                    "parcel needs Node 20 or later.",
                ),
            ],
        },
        Step {
            goal: "Add a test",
            // Its path has a typo, so it passes with the script still there. The evidence says so.
            acts: &[Act::Create("test/script.test.js", include_str!("../additions/test/script.test.js"))],
        },
        Step { goal: "Delete the script", acts: &[Act::Delete("scripts/upload.sh")] },
    ],
    result: "The README no longer recommends `scripts/upload.sh`.",
    tour: &[],
    rework: (
        Replacement {
            path: "README.md",
            old: "needs Node 20 or later.",
            new: "needs Node 20 or later, and has no other dependencies.",
        },
        "The README now says that there are no other dependencies.",
    ),
};

const SIZES: Script = Script {
    title: READABLE_SIZES.title,
    approach: "Both lines print a size, so they can share one function.",
    steps: &[
        Step { goal: "Find where sizes are printed", acts: &[Act::Read("src/report.js")] },
        Step {
            goal: "Print them in the largest unit that fits",
            acts: &[
                Act::Create("src/size.js", include_str!("../additions/src/size.js")),
                replace(
                    "src/report.js",
                    "/** One line for",
                    "import { formatSize } from \"./size.js\";\n\n/** One line for",
                ),
                replace("src/report.js", "${bytes} bytes", "${formatSize(bytes)}"),
                replace("src/report.js", "${total} bytes", "${formatSize(total)}"),
            ],
        },
        Step {
            goal: "Rename summary to summaryLine",
            acts: &[
                replace("src/report.js", "function summary(", "function summaryLine("),
                replace("src/cli.js", "fileLine, summary }", "fileLine, summaryLine }"),
                replace("src/cli.js", "(summary(uploaded", "(summaryLine(uploaded"),
                replace("test/report.test.js", "{ summary }", "{ summaryLine }"),
                replace("test/report.test.js", "(summary(files", "(summaryLine(files"),
            ],
        },
        Step {
            goal: "Give the exit code a file of its own",
            acts: &[
                Act::Create("src/exit.js", include_str!("../additions/src/exit.js")),
                replace("src/report.js", concat!("}\n\n", include_str!("../additions/src/exit.js")), "}\n"),
                // Nobody asked for this, and the tour leaves it out.
                replace("src/cli.js", "{ withFileTypes: true }", "{withFileTypes: true}"),
            ],
        },
    ],
    result: "Sizes are printed in kB or MB with one decimal. Below 1 kB they stay in bytes. `summary` is now \
             `summaryLine`, and `exitCode` is in `src/exit.js`.",
    tour: &[
        ("Readable sizes", "Both lines print a size, so they share one function.", "formatSize"),
        ("Rename summary", "It now reads like its neighbour, fileLine.", "summaryLine"),
        ("Move the exit code", "It is not part of the printed report.", "exitCode"),
    ],
    rework: (
        Replacement {
            path: "src/size.js",
            old: "  [\"MB\", 1e6],\n",
            new: "  [\"GB\", 1e9],\n  [\"MB\", 1e6],\n",
        },
        "I added GB, for the summary of a large folder.",
    ),
};

/// A line that prints the token. It is here for the reviewer to reject.
pub(crate) const LEAK: &str = "console.log(\"config\", config);";

const DRY: Script = Script {
    title: DRY_RUN.title,
    approach: "Everything up to the request can stay as it is.",
    steps: &[
        Step { goal: "Find where a file is sent", acts: &[Act::Read("src/upload.js")] },
        Step {
            goal: "Skip the request in a dry run",
            acts: &[
                replace(
                    "src/config.js",
                    "    ...DEFAULTS,\n",
                    "    ...DEFAULTS,\n    dryRun: env.PARCEL_DRY_RUN === \"1\",\n",
                ),
                replace(
                    "src/upload.js",
                    "basename(path);\n",
                    "basename(path);\n  console.log(\"config\", config);\n",
                ),
                replace(
                    "src/upload.js",
                    "body, config) {\n",
                    "body, config) {\n  if (config.dryRun) {\n    return;\n  }\n",
                ),
            ],
        },
    ],
    result: "With `PARCEL_DRY_RUN=1` no request is made.",
    tour: &[],
    rework: (
        Replacement {
            path: "src/upload.js",
            old: "  if (config.dryRun) {\n",
            new: "  if (config.dryRun) {\n    console.log(`${name} would be sent`);\n",
        },
        "A dry run now says which files it would send.",
    ),
};

const QUIET: Script = Script {
    title: QUIET_MODE.title,
    approach: "One line prints each file, so one condition will do.",
    steps: &[Step {
        goal: "Print no line for each file",
        acts: &[
            Act::Read("src/cli.js"),
            replace(
                "src/cli.js",
                "    console.log(fileLine(file));\n",
                "    if (process.env.PARCEL_QUIET !== \"1\") {\n      console.log(fileLine(file));\n    }\n",
            ),
        ],
    }],
    result: "With `PARCEL_QUIET=1` only the summary is printed.",
    tour: &[],
    rework: (
        Replacement { path: "src/cli.js", old: "PARCEL_QUIET !== \"1\"", new: "PARCEL_QUIET === undefined" },
        "Any value of `PARCEL_QUIET` now counts.",
    ),
};

const MODES: Script = Script {
    title: DOCUMENT_MODES.title,
    approach: "I'll read both as they were merged.",
    steps: &[Step {
        goal: "Describe both settings",
        acts: &[
            Act::Read("src/config.js"),
            Act::Read("src/cli.js"),
            Act::Create(
                "docs/modes.md",
                "# Modes\n\n- `PARCEL_DRY_RUN=1` reads each file and sends none.\n\
                 - `PARCEL_QUIET=1` prints only the summary.\n",
            ),
        ],
    }],
    result: "`docs/modes.md` describes both settings.",
    tour: &[],
    rework: (
        Replacement {
            path: "docs/modes.md",
            old: "# Modes\n",
            new: "# Modes\n\nThey can be used together.\n",
        },
        "The page now says that they can be used together.",
    ),
};
