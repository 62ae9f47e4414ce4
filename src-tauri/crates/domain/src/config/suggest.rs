//! Guesses a project's setup and checks from the files at its root.

use serde_json::Value;

use super::{Config, InnerPath, PortName, ShellCommand};

type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Config {
    /// These settings, with commands for the toolchains that `read` shows. It gives a file's text by its name.
    pub fn with_suggestions(mut self, read: Read) -> Self {
        for suggest in [Self::cargo, Self::node, Self::python, Self::go, Self::make] {
            suggest(&mut self, read);
        }
        self
    }

    fn cargo(&mut self, read: Read) {
        if read("Cargo.toml").is_some() {
            self.suggest_check("cargo", "test", "cargo test --workspace");
            self.suggest_check("cargo", "lint", "cargo clippy --workspace --all-targets");
            if self.worktree.seed.is_empty() {
                self.worktree.seed.push(InnerPath("target".to_owned()));
            }
        }
    }

    fn node(&mut self, read: Read) {
        let Some(manifest) = read("package.json").and_then(|text| text.parse::<Value>().ok()) else { return };
        let (tool, install) = match () {
            () if read("pnpm-lock.yaml").is_some() => ("pnpm", "pnpm install --frozen-lockfile"),
            () if read("yarn.lock").is_some() => ("yarn", "yarn install --frozen-lockfile"),
            () if read("package-lock.json").is_some() => ("npm", "npm ci"),
            // A new lockfile would turn up in every task's diff.
            () => ("npm", "npm install --no-package-lock"),
        };
        if ["dependencies", "devDependencies", "workspaces"].iter().any(|key| manifest.get(key).is_some()) {
            self.suggest_setup(install);
        }
        // `npm init` writes a test script that only fails.
        let script = |name| manifest["scripts"][name].as_str().filter(|it| !it.contains("no test specified"));
        for name in ["test", "lint", "typecheck"].into_iter().filter(|name| script(*name).is_some()) {
            self.suggest_check(tool, name, &format!("{tool} run {name}"));
        }
        if let Some(dev) = script("dev") {
            let separator = if tool == "npm" { " --" } else { "" };
            let command = match ["vite", "next", "astro", "nuxt"].iter().any(|server| dev.starts_with(server))
            {
                true => format!("{tool} run dev{separator} --port $MUSTER_PORT_WEB"),
                false => format!("PORT=$MUSTER_PORT_WEB {tool} run dev"),
            };
            self.run.insert("web".to_owned(), ShellCommand(command));
            if self.worktree.ports.iter().all(|name| name.as_str() != "web") {
                self.worktree.ports.push(PortName("web".to_owned()));
            }
        }
    }

    fn python(&mut self, read: Read) {
        let (project, requirements) = (read("pyproject.toml"), read("requirements.txt"));
        let venv = |install| {
            format!("python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install {install}")
        };
        let (setup, python) = match () {
            () if read("uv.lock").is_some() => ("uv sync --locked".to_owned(), "uv run python"),
            () if read("poetry.lock").is_some() => ("poetry install".to_owned(), "poetry run python"),
            () if requirements.is_some() => (venv("-r requirements.txt pytest"), ".venv/bin/python"),
            () if project.is_some() || read("setup.py").is_some() => {
                (venv("-e . pytest"), ".venv/bin/python")
            }
            () => return,
        };
        self.suggest_setup(&setup);
        self.suggest_check("python", "test", &format!("{python} -m pytest"));
    }

    fn go(&mut self, read: Read) {
        if read("go.mod").is_some() {
            self.suggest_check("go", "test", "go test ./...");
            self.suggest_check("go", "lint", "go vet ./...");
        }
    }

    /// Where there is a toolchain, a Makefile mostly wraps it.
    fn make(&mut self, read: Read) {
        let Some(rules) = read("Makefile").filter(|_| self.checks.is_empty()) else { return };
        for name in ["test", "check", "lint"] {
            if rules.lines().any(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'))) {
                self.suggest_check("make", name, &format!("make {name}"));
            }
        }
    }

    fn suggest_check(&mut self, tool: &str, name: &str, command: &str) {
        let name = if self.checks.contains_key(name) { format!("{tool}-{name}") } else { name.to_owned() };
        self.checks.insert(name, ShellCommand(command.to_owned()));
    }

    fn suggest_setup(&mut self, command: &str) {
        let earlier = self.worktree.setup.take().map(|earlier| format!("{earlier} && ")).unwrap_or_default();
        self.worktree.setup = Some(ShellCommand(earlier + command));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)], expected: &str) {
        let read =
            |name: &str| files.iter().find(|(own, _)| *own == name).map(|(_, text)| (*text).to_owned());
        assert_eq!(Config::default().with_suggestions(&read), Config::parse(expected).unwrap());
    }

    #[test]
    fn each_toolchain_is_known_by_its_files() {
        check(&[("README.md", "")], "");
        check(
            &[("go.mod", ""), ("Makefile", "test:")],
            "checks = { test = 'go test ./...', lint = 'go vet ./...' }",
        );
        check(&[("Makefile", "all: x\ncheck: all\ntests/x: y\n")], "checks.check = 'make check'");
        check(
            &[("uv.lock", "")],
            "worktree.setup = 'uv sync --locked'\nchecks.test = 'uv run python -m pytest'",
        );
        check(&[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], "");
        check(
            &[
                ("package.json", r#"{"dependencies": {}, "scripts": {"dev": "vite"}}"#),
                ("package-lock.json", ""),
            ],
            "worktree = { setup = 'npm ci', ports = ['web'] }\nrun.web = 'npm run dev -- --port $MUSTER_PORT_WEB'",
        );
    }

    #[test]
    fn two_toolchains_keep_both_their_checks() {
        check(
            &[
                ("Cargo.toml", ""),
                ("pnpm-lock.yaml", ""),
                ("package.json", r#"{"dependencies": {}, "scripts": {"test": "vitest"}}"#),
            ],
            "worktree = { setup = 'pnpm install --frozen-lockfile', seed = ['target'] }\n[checks]\n\
             test = 'cargo test --workspace'\nlint = 'cargo clippy --workspace --all-targets'\n\
             pnpm-test = 'pnpm run test'",
        );
    }
}
