//! Tells secrets from settings, in environment variables and in tools' configuration files.
//!
//! A variable is judged by its name and by the look of its value, since people name keys as they please.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Matches a word of a variable's name, in any case. Words of the first group may also end a word, as in `PGPASSWORD`.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (token|secret|secrets|password|passwd|passphrase|credential|credentials|apikey|authident)(_|$)
              | (^|_)(key|pass|pw|auth|pat|sk|cookie|dsn|webhook)(_|$) | _pwd(_|$)",
    )
});

static SECRET_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (^|[\s=:])(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AKIA|AIza|eyJ)[\w-]{12}
             | -----BEGIN[A-Z\ ]*PRIVATE | (?i:\b(bearer|password=|token=))",
    )
});

/// A long run of letters and digits with no break in it, such as a key in hex or base64.
static UNBROKEN_RUN: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+]{20,}"));

/// `user:password@` or `token@` in a web address, and `user:password@` in any other.
static SIGN_IN_OF_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?<web>https?://)[^/\s@]+@|(?<other>://)[^/\s@:]*:[^/\s@]+@"));

static SECRET_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix) (token|secret|password|passwd|passphrase|[_.-]auth|authident|key|extraheader)["']?\s*[=:>]"#,
    )
});

/// Variables that package managers read. The setup command may use a registry's address or key in one of these.
pub const REGISTRY_VARIABLES: &[&str] = &[
    "NPM_*",
    "NODE_AUTH_TOKEN",
    "YARN_*",
    "PNPM_*",
    "BUN_*",
    "COREPACK_*",
    "CARGO_REGISTRIES_*",
    "PIP_*",
    "UV_INDEX*",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX_URL",
    "POETRY_HTTP_BASIC_*",
    "GOPROXY",
    "BUNDLE_*",
    "COMPOSER_AUTH",
    "CODEARTIFACT_AUTH_TOKEN",
];

/// Without these there is no network, so they pass even when they hold a password.
const PROXY_VARIABLES: &[&str] = &["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// How much of a variable is passed to a process that must not see secrets.
#[derive(Debug, PartialEq, Eq)]
pub enum Disclosure {
    Whole,
    /// A registry's address without its password. With no address, the public registry would be asked instead.
    Reduced(String),
    Withheld,
}

pub fn disclosure(name: &str, value: &str) -> Disclosure {
    let is_switch = matches!(value, "" | "0" | "1" | "true" | "false");
    if is_switch || is_named(name, PROXY_VARIABLES) {
        return Disclosure::Whole;
    }
    if SECRET_NAME.is_match(name) {
        return Disclosure::Withheld;
    }
    match without_sign_ins(value) {
        Cow::Owned(bare) if is_named(name, REGISTRY_VARIABLES) => Disclosure::Reduced(bare),
        Cow::Owned(_) => Disclosure::Withheld,
        Cow::Borrowed(_) if SECRET_VALUE.is_match(value) || looks_random(value) => Disclosure::Withheld,
        Cow::Borrowed(_) => Disclosure::Whole,
    }
}

/// Whether one of `patterns` is `name`, in any case. A pattern that ends in `*` covers all that begin with it.
pub fn is_named(name: &str, patterns: &[impl AsRef<str>]) -> bool {
    patterns.iter().map(AsRef::as_ref).any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)),
        None => name.eq_ignore_ascii_case(pattern),
    })
}

/// A configuration file without the lines that set a secret, and without the passwords in its addresses.
pub fn without_secrets(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(without_sign_ins);
    lines.filter(|line| !SECRET_SETTING.is_match(line) && !SECRET_VALUE.is_match(line)).collect()
}

fn without_sign_ins(text: &str) -> Cow<'_, str> {
    SIGN_IN_OF_ADDRESS.replace_all(text, "$web$other")
}

/// Whether `value` looks like a key. Paths and compiler flags are exempt, because Nix puts a hash in each.
fn looks_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|c: char| c.is_ascii_digit()) && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let names_files = value.trim_start().starts_with(['/', '-', '~', '.']);
    !names_files && UNBROKEN_RUN.find_iter(value).any(|run| is_mixed(run.as_str()))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_or_by_its_look() {
        let secrets = [
            ("GITHUB_TOKEN", "x"),
            ("AWS_SECRET_ACCESS_KEY", "x"),
            ("PGPASSWORD", "x"),
            ("MYSQL_PWD", "x"),
            ("npm_config__authToken", "x"),
            ("SSH_AUTH_SOCK", "/tmp/ssh-a/agent.1"),
            ("DATABASE_URL", "postgres://app:made-up@db/app"),
            ("REDIS_URL", "redis://:made-up@cache"),
            ("WORK", "ghp_madeUpMadeUpMadeUp"),
            ("BW_SESSION", "q8Zk3Lw0Vb7Nc2Xs5Dj9Hf4Ty=="),
            ("ALERTS", "https://hooks.example.com/services/T0/q8Zk3Lw0Vb7Nc2Xs5Dj9Hf4T"),
        ];
        for (name, value) in secrets {
            assert_eq!(disclosure(name, value), Disclosure::Withheld, "{name}");
        }
    }

    #[test]
    fn settings_that_builds_need_are_no_secrets() {
        let settings = [
            ("PWD", "/srv/app"),
            ("GIT_AUTHOR_NAME", "A Person"),
            ("MAX_THINKING_TOKENS", "8000"),
            ("TOKENIZERS_PARALLELISM", "no"),
            ("SKIP_AUTH", "true"),
            ("RUSTFLAGS", "-C target-cpu=native"),
            ("PATH", "/nix/store/0c4xq7l2m9v1k8d3f6g5h7j2n4p8r1s3-go/bin:/usr/bin"),
            ("DATABASE_URL", "postgres://app@localhost/app"),
            ("https_proxy", "http://me:made-up@proxy:3128"),
        ];
        for (name, value) in settings {
            assert_eq!(disclosure(name, value), Disclosure::Whole, "{name}");
        }
    }

    #[test]
    fn a_private_registry_stays_the_registry_without_its_password() {
        assert_eq!(
            disclosure("PIP_INDEX_URL", "https://me:made-up@pypi.example.com/simple"),
            Disclosure::Reduced("https://pypi.example.com/simple".into())
        );
    }

    #[test]
    fn a_settings_file_keeps_all_but_its_secrets() {
        let written = "registry=https://me:made-up@npm.example.com/\r\n//npm.example.com/:_authToken=made-up\n\
                       _auth = bWFkZS11cA==\n  npmAuthToken: made-up\n<password>made-up</password>\n\
                       url = ssh://git@example.com/a\nfund=false";
        assert_eq!(
            without_secrets(written),
            "registry=https://npm.example.com/\r\nurl = ssh://git@example.com/a\nfund=false"
        );
    }
}
