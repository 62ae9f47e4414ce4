//! Rules about where a project's dependencies come from, and what runs as they are installed.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use serde_json::Value;

use super::{Rule, RuleMatch, added_lines_matching, pattern};
use crate::change::FileChange;
use crate::text::Text;

const UNOFFICIAL: &str = "A dependency from outside the official registry";
const DOWNLOADS: &str = "An install step that downloads code and runs it";

pub(crate) const OFFICIAL_HOSTS: [&str; 7] = [
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "index.crates.io",
    "github.com/rust-lang/crates.io-index",
    "rubygems.org",
];

/// Files, and the lines in them that name a source.
const SOURCES: [(&str, &str); 6] = [
    (r"(^|/)Cargo\.toml$", r#"^[^#]*\b(git|registry-index)\s*=\s*["']"#),
    (r"(^|/)(requirements[\w.-]*\.(txt|in)|pip\.conf)$", r"^[^#]*\b(https?|git|ssh)://"),
    (
        r"(^|/)(pyproject\.toml|Pipfile)$",
        r#"^[^#]*(git\+\w+://|@\s*https?://|\b(git|url|index-url)\s*=\s*["'])"#,
    ),
    (r"(^|/)(\.npmrc|\.yarnrc(\.yml)?|\.cargo/config(\.toml)?)$", r"(?i)^[^#;]*(registry|index)[^\n]*://"),
    (
        r"(^|/)(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|Cargo\.lock)$",
        r#"\b(resolved"?:?|tarball:|source =) "?[\w+]+://"#,
    ),
    (r"(^|/)Gemfile$", r#"^[^#]*(\bsource\s+["']|\b(git|github):)"#),
];

const NPM_SECTIONS: [&str; 6] = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
];
const NPM_HOOKS: [&str; 5] = ["preinstall", "install", "postinstall", "prepare", "prepublish"];
const NPM_ELSEWHERE: &str =
    r"^((git\+)?\w+://|git@|(github|gitlab|bitbucket|gist):|\w[\w.-]*/[\w.-]+(#.*)?$)";
const BUILD_SCRIPT: &str = r"(^|/)(setup\.py|build\.rs)$";
const DOWNLOAD: &str =
    r"\b(curl|wget|Invoke-WebRequest|iwr|urlopen|urlretrieve)\b|\b(fetch|https?['\x22)]*\.get)\(";

pub(super) fn findings(file: &FileChange) -> Vec<RuleMatch> {
    static COMPILED: LazyLock<[(Regex, Regex); SOURCES.len()]> =
        LazyLock::new(|| SOURCES.map(|(files, lines)| (pattern(files), pattern(lines))));
    static OTHERS: LazyLock<[Regex; 3]> =
        LazyLock::new(|| [NPM_ELSEWHERE, BUILD_SCRIPT, DOWNLOAD].map(pattern));
    let [elsewhere, build_script, download] = &*OTHERS;
    let path = &file.entries.path;

    let mut findings = Vec::new();
    let mut find = |rule, message, lines: Vec<u32>| {
        findings.extend(lines.into_iter().map(|line| RuleMatch::on_line(rule, file, line, message)));
    };
    for (_, naming) in COMPILED.iter().filter(|(files, _)| files.is_match(path.as_bytes())) {
        let lines = added_lines_matching(file, naming)
            .filter(|line| !is_known(file.new_text.line(*line), file.old_text()));
        find(Rule::DependencySource, UNOFFICIAL, lines.collect());
    }
    if build_script.is_match(path.as_bytes()) {
        find(Rule::InstallHook, DOWNLOADS, added_lines_matching(file, download).collect());
    }
    if path.file_name() == b"package.json" {
        let is_elsewhere = |_: &str, source: &str| elsewhere.is_match(source.as_bytes());
        find(Rule::DependencySource, UNOFFICIAL, changed_entries(file, &NPM_SECTIONS, is_elsewhere));
        let downloads =
            |name: &str, script: &str| NPM_HOOKS.contains(&name) && download.is_match(script.as_bytes());
        find(Rule::InstallHook, DOWNLOADS, changed_entries(file, &["scripts"], downloads));
    }
    findings
}

/// Whether `line` points to an official registry, or to a mirror that the file already used. A git host doesn't count
/// as a mirror, because anyone can publish there.
fn is_known(line: &[u8], before: &Text) -> bool {
    let Some((_, address)) = line.split_once_str("://") else { return false };
    let ends_at = |length: usize| address.get(length).is_none_or(|next| b"/\"' \r\n".contains(next));
    let is_official =
        OFFICIAL_HOSTS.iter().any(|host| address.starts_with(host.as_bytes()) && ends_at(host.len()));
    let host = address.split(|byte| b"/\"' \r\n".contains(byte)).next().unwrap_or_default();
    is_official || (!line.contains_str("git") && before.bytes().contains_str([b"://", host, b"/"].concat()))
}

/// The lines of the entries, in these sections of a `package.json`, that are new or changed and `suspect`.
fn changed_entries(file: &FileChange, sections: &[&str], suspect: impl Fn(&str, &str) -> bool) -> Vec<u32> {
    let parse = |text: &Text| {
        let bytes = text.bytes();
        serde_json::from_slice::<Value>(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes))
            .unwrap_or_default()
    };
    let (old, new) = (parse(file.old_text()), parse(&file.new_text));
    let mut lines = Vec::new();
    for section in sections {
        for (name, value) in new[section].as_object().into_iter().flatten() {
            if old[section][name] != *value && value.as_str().is_some_and(|value| suspect(name, value)) {
                let mut added = file.hunks.iter().flat_map(|hunk| hunk.span.new.lines());
                let key = format!("{name:?}");
                lines.push(added.find(|line| file.new_text.line(*line).contains_str(&key)).unwrap_or(0));
            }
        }
    }
    lines
}
