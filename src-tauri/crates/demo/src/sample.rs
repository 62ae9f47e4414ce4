//! The sample repository and its tasks.

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../sample/", $path)))),*] };
}

/// Each file's path and content.
pub const FILES: &[(&str, &str)] = files![
    "README.md",
    "muster.toml",
    "package.json",
    "scripts/upload.sh",
    "src/cli.js",
    "src/config.js",
    "src/report.js",
    "src/upload.js",
    "test/report.test.js",
];

pub struct SampleTask {
    pub title: &'static str,
    pub description: &'static str,
}

/// The sample tasks, which can be merged in any order.
pub const TASKS: &[SampleTask] = &[RETRY_UPLOADS, REMOVE_SCRIPT, READABLE_SIZES];

pub(crate) const RETRY_UPLOADS: SampleTask = SampleTask {
    title: "Retry failed uploads",
    description: "One 503 from the server ends the whole run. Retry temporary failures (429 and 5xx) with \
                  backoff, three times by default.\n\nLeave the timeouts alone: they are matched to the load \
                  balancer.",
};

pub(crate) const REMOVE_SCRIPT: SampleTask = SampleTask {
    title: "Remove the old upload script",
    description: "`scripts/upload.sh` has not worked since the server began to require a token. Delete it, \
                  and stop recommending it in the README.",
};

pub(crate) const READABLE_SIZES: SampleTask = SampleTask {
    title: "Show sizes in kB and MB",
    description: "`48211930 bytes` is hard to read. Print `48.2 MB`, for each file and in the summary.\n\n\
                  While you are in `src/report.js`, rename `summary` to `summaryLine`, and move `exitCode` to a \
                  file of its own.",
};

pub(crate) const DRY_RUN: SampleTask = SampleTask {
    title: "Add a dry run",
    description: "With `PARCEL_DRY_RUN=1`, read and check each file but send nothing. The setting belongs in \
                  `src/config.js`, and the early return in `put` of `src/upload.js`.",
};

pub(crate) const QUIET_MODE: SampleTask = SampleTask {
    title: "Add a quiet mode",
    description: "With `PARCEL_QUIET=1`, print the summary and no line for each file. Only `src/cli.js` changes.",
};

pub(crate) const DOCUMENT_MODES: SampleTask = SampleTask {
    title: "Document the dry run and the quiet mode",
    description: "Describe both settings in `docs/modes.md`, as they were merged.",
};
