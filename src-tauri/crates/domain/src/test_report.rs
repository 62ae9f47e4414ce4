//! JUnit XML, as test runners write it.

use roxmltree::{Document, Node};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MESSAGE_LINES: usize = 12;
const MESSAGE_CHARS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCase {
    /// Its module, class or file, if the runner says.
    pub suite: String,
    pub name: String,
    pub status: CaseStatus,
    /// The start of what a failure says.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CaseStatus {
    Passed,
    Skipped,
    Failed,
    /// A fixture failed, so the test itself never ran.
    FailedInSetup,
    /// It is no test, but the runner's entry for a file that it could not load.
    NotLoaded,
}

/// A test that failed in a check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedTest {
    pub name: String,
    pub message: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BadReport {
    #[error("it is not XML: {0}")]
    NotXml(#[from] roxmltree::Error),
    #[error("it is not JUnit XML, since it begins with <{0}>")]
    OtherFormat(String),
}

pub fn read_junit(xml: &str) -> Result<Vec<TestCase>, BadReport> {
    let document = Document::parse(xml)?;
    match document.root_element().tag_name().name() {
        "testsuites" | "testsuite" => Ok(document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
            .map(TestCase::read)
            .collect()),
        other => Err(BadReport::OtherFormat(other.to_owned())),
    }
}

impl TestCase {
    pub fn full_name(&self) -> String {
        if self.suite.is_empty() { self.name.clone() } else { format!("{}::{}", self.suite, self.name) }
    }

    /// Whether it is a test, and failed.
    pub fn has_failed(&self) -> bool {
        matches!(self.status, CaseStatus::Failed | CaseStatus::FailedInSetup)
    }

    pub fn failure(&self) -> Option<FailedTest> {
        let is_failure = self.has_failed() || self.status == CaseStatus::NotLoaded;
        is_failure.then(|| FailedTest { name: self.full_name(), message: self.message.clone() })
    }

    fn read(case: Node) -> Self {
        let child = |tag| case.children().find(|node| node.has_tag_name(tag));
        let name = case.attribute("name").unwrap_or_default().trim();
        let failure = child("failure").or(child("error"));
        let status = match failure {
            // Node reports a failing `todo` test as both.
            _ if child("skipped").is_some() => CaseStatus::Skipped,
            Some(failure) => kind_of_failure(case, failure),
            None => CaseStatus::Passed,
        };
        let message = failure.map(message_of).unwrap_or_default();
        Self { suite: suite_of(case, name), name: name.to_owned(), status, message }
    }
}

fn suite_of(case: Node, name: &str) -> String {
    match case.attribute("classname").unwrap_or_default().trim() {
        // Node gives every test this class, and nests its suites instead.
        "test" => {
            let suites = case.ancestors().filter(|node| node.has_tag_name("testsuite"));
            let mut names = Vec::from_iter(suites.filter_map(|suite| suite.attribute("name")));
            names.reverse();
            names.join("::")
        }
        class if class == name => String::new(),
        class => class.to_owned(),
    }
}

fn kind_of_failure(case: Node, failure: Node) -> CaseStatus {
    let [name, class] = ["name", "classname"].map(|key| case.attribute(key).unwrap_or_default());
    let message = failure.attribute("message").unwrap_or_default();
    let is_for_a_file = message == "collection failure" // pytest
        || class.ends_with("_FailedTest") // unittest
        || (class == "test" && message == "test failed") // Node
        || case.parent().is_some_and(|file| name == class && file.attribute("name") == Some(name)) // Vitest
        || class == "Test suite failed to run" // Jest
        || name == "TestMain"; // gotestsum
    if is_for_a_file {
        CaseStatus::NotLoaded
    } else if message.starts_with("failed on setup") {
        CaseStatus::FailedInSetup
    } else {
        CaseStatus::Failed
    }
}

/// The runner's summary, and then its details, which have the place.
fn message_of(failure: Node) -> String {
    let (summary, details) =
        (failure.attribute("message").unwrap_or_default(), failure.text().unwrap_or_default());
    let summary = summary.lines().filter(|_| !details.trim_start().starts_with(summary));
    let lines = summary.chain(details.lines()).filter(|line| !line.trim().is_empty()).take(MESSAGE_LINES);
    Vec::from_iter(lines).join("\n").chars().take(MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::CaseStatus::*;
    use super::*;

    #[test]
    fn a_file_that_did_not_load_is_told_from_a_test_that_failed() {
        let cases = [
            (r#"classname="a.K" name="ok">"#, "a.K::ok", Passed),
            (r#"classname="a" name="bad[1]"><failure message="assert 1 == 2"/>"#, "a::bad[1]", Failed),
            (r#"classname="A" name="throws"><error message="null"/>"#, "A::throws", Failed),
            (r#"classname="a" name="b"><error message="failed on setup with x"/>"#, "a::b", FailedInSetup),
            (r#"classname="" name="test_b"><error message="collection failure"/>"#, "test_b", NotLoaded),
            (r#"classname="test" name="todo"><skipped/><failure/>"#, "a.ts::todo", Skipped),
            (r#"classname="test" name="b.js"><failure message="test failed"/>"#, "a.ts::b.js", NotLoaded),
            (r#"classname="a.ts" name="a.ts"><failure message="Cannot find"/>"#, "a.ts", NotLoaded),
            (r#"classname="sum adds" name="sum adds"><failure/>"#, "sum adds", Failed),
        ];
        for (case, name, status) in cases {
            let xml = format!("\u{feff}<testsuite name='a.ts'>\r\n<testcase {case}</testcase></testsuite>");
            let [read] = &read_junit(&xml).unwrap()[..] else { panic!("{case}") };
            assert_eq!((&*read.full_name(), read.status), (name, status));
        }
    }

    #[test]
    fn another_format_is_named() {
        assert!(read_junit("<coverage/>").unwrap_err().to_string().contains("<coverage>"));
        assert!(read_junit("<testsuite><testcase").unwrap_err().to_string().contains("not XML"));
    }
}
