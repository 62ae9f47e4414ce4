//! The sample repository and its tasks.

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../sample/", $path)))),*] };
}

/// Each file's path and content.
pub const FILES: &[(&str, &str)] = files![
    "README.md",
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

/// They can be merged in any order.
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
    description: "`48211930 bytes` is hard to read. Print `48.2 MB`, for each file and in the summary.",
};
