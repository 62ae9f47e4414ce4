//! Suggests how the project's tests can write their reports, with only the plugins that it has.

use serde_json::Value;

use super::Survey;
use crate::config::evidence::TEST_CHECK;
use crate::config::{Config, InnerPath, ShellCommand, TestRunner};

const PYTHON_MANIFESTS: [&str; 5] =
    ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements-dev.txt"];
/// nextest writes JUnit only if a file of settings asks for it.
const ASK_NEXTEST: &str =
    r#"mkdir -p target && echo 'profile.default.junit.path = "junit.xml"' > target/junit.toml"#;

/// The paths are from the folder that the command runs in.
struct Reports {
    command: String,
    junit: Option<&'static str>,
    coverage: Option<&'static str>,
    /// The command runs other tests than before, so it must not replace a check.
    is_for_evidence_only: bool,
}

impl Config {
    pub fn lacks_test_reports(&self) -> bool {
        self.evidence_command().is_some() && self.evidence.junit.is_none() && self.evidence.coverage.is_none()
    }

    /// These settings, with a test command that writes reports. `None` if Muster doesn't know its runner.
    pub fn with_suggested_reports(mut self, survey: &Survey) -> Option<Self> {
        let check = self.evidence_command()?;
        let (script, dir) = (check.command().as_str().trim(), check.dir().map(|dir| dir.path().to_string()));
        let reports = match &dir {
            Some(dir) => survey.within(dir, |survey| reports_of(script, survey)),
            None => reports_of(script, survey),
        }?;
        let from_root = |path| InnerPath(dir.iter().map(|dir| format!("{dir}/")).collect::<String>() + path);
        self.evidence.junit = reports.junit.map(from_root);
        self.evidence.coverage = reports.coverage.map(from_root);
        if reports.is_for_evidence_only || self.evidence.command.is_some() {
            let enter = dir.map(|dir| format!("cd {} && ", shell_words::quote(&dir))).unwrap_or_default();
            self.evidence.command = Some(ShellCommand(enter + &reports.command));
        } else {
            self.checks[TEST_CHECK] = check.with_command(ShellCommand(reports.command));
        }
        Some(self)
    }
}

fn reports_of(script: &str, survey: &Survey) -> Option<Reports> {
    let package: Value = serde_json::from_str(&survey.text("package.json")).unwrap_or_default();
    let has_package =
        |name: &str| ["devDependencies", "dependencies"].iter().any(|it| package[it][name].is_string());
    let runs_the_test_script = ["npm", "pnpm", "yarn"]
        .iter()
        .any(|manager| script == format!("{manager} test") || script == format!("{manager} run test"));
    let runner =
        TestRunner::ending(if runs_the_test_script { package["scripts"]["test"].as_str()? } else { script })?;
    // Only npm keeps options for itself.
    let separator = if runs_the_test_script && script.starts_with("npm") { " --" } else { "" };
    let mut reports = Reports {
        command: format!("{script}{separator}"),
        junit: Some("junit.xml"),
        coverage: None,
        is_for_evidence_only: false,
    };
    match runner {
        TestRunner::Pytest => {
            reports.command += " --junitxml=junit.xml";
            if PYTHON_MANIFESTS.iter().any(|file| survey.text(file).contains("pytest-cov")) {
                reports.add_coverage("--cov --cov-report=xml:coverage.xml", "coverage.xml");
            }
        }
        TestRunner::Vitest => {
            reports.command += " --reporter=default --reporter=junit --outputFile.junit=junit.xml";
            if has_package("@vitest/coverage-v8") || has_package("@vitest/coverage-istanbul") {
                reports.add_coverage("--coverage.enabled --coverage.reporter=lcovonly", "coverage/lcov.info");
            }
        }
        TestRunner::Jest => {
            reports.add_coverage("--coverage --coverageReporters=lcovonly", "coverage/lcov.info");
            if has_package("jest-junit") {
                reports.command += " --reporters=default --reporters=jest-junit";
            } else {
                reports.junit = None;
            }
        }
        TestRunner::Node => {
            reports.command += " --test-reporter=spec --test-reporter-destination=stdout \
                                --test-reporter=junit --test-reporter-destination=junit.xml";
        }
        TestRunner::CargoTest | TestRunner::Nextest => {
            if !(survey.is_installed)("cargo-nextest") || script.contains(" -- ") {
                return None;
            }
            let run = script.replace("cargo test", "cargo nextest run");
            reports.command =
                format!(r#"{ASK_NEXTEST} && {run} --tool-config-file "muster:$PWD/target/junit.toml""#);
            reports.junit = Some("target/nextest/default/junit.xml");
            // nextest runs no doctests.
            reports.is_for_evidence_only = runner == TestRunner::CargoTest;
        }
        TestRunner::Go => {
            if (survey.is_installed)("gotestsum") && script.contains("go test") {
                reports.command = script.replace("go test", "gotestsum --junitfile junit.xml --");
            } else {
                reports.junit = None;
            }
            reports.add_coverage("-coverpkg=./... -coverprofile=cover.out", "cover.out");
        }
    }
    Some(reports)
}

impl Reports {
    fn add_coverage(&mut self, options: &str, file: &'static str) {
        self.command = format!("{} {options}", self.command);
        self.coverage = Some(file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(settings: &str, path: &str, text: &str) -> Option<Config> {
        let read = |asked: &str| (asked == path).then(|| text.to_owned());
        let survey = Survey { paths: [path].into(), read: &read, is_installed: &|_| true };
        Config::parse(settings).unwrap().with_suggested_reports(&survey)
    }

    #[test]
    fn a_check_in_a_folder_gets_its_runners_options_and_paths_from_the_root() {
        let package =
            r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"@vitest/coverage-v8": "3"}}"#;
        let config =
            suggested("checks.test = { command = 'npm test', dir = 'web' }", "web/package.json", package)
                .unwrap();
        assert!(config.checks["test"].command().as_str().starts_with("npm test -- --reporter=default"));
        assert_eq!(config.evidence.junit.unwrap().as_str(), "web/junit.xml");
        assert_eq!(config.evidence.coverage.unwrap().as_str(), "web/coverage/lcov.info");
    }

    #[test]
    fn no_plugin_is_assumed_and_no_check_loses_its_doctests() {
        assert_eq!(
            suggested("checks.test = 'pytest'", "pyproject.toml", "").unwrap().evidence.coverage,
            None
        );
        assert_eq!(suggested("checks.test = 'npx jest'", "package.json", "{}").unwrap().evidence.junit, None);
        assert_eq!(suggested("checks.test = 'make test'", "Makefile", ""), None);

        let rust = suggested("checks.test = 'cargo test --workspace'", "Cargo.toml", "").unwrap();
        assert_eq!(rust.checks["test"].command().as_str(), "cargo test --workspace");
        assert!(rust.evidence.command.unwrap().as_str().contains("cargo nextest run --workspace"));
    }
}
