//! `muster rule`.

use clap::Subcommand;
use muster_api::{NewStandingRule, StandingRule};
use serde_json::{Value, json};

use crate::output::Output;
use crate::page::{Page, accent, dim, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// Add a rule to .muster/rules.md
    Add {
        /// What owners and reviewers are told
        text: String,
        /// A regular expression that no added line may match
        #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
        pattern: Option<String>,
        /// A folder, file or glob that the rule is limited to; may be repeated
        #[arg(long = "path", value_name = "GLOB", value_parser = scope::repository_path)]
        paths: Vec<String>,
    },
    /// List the rules
    #[command(alias = "ls")]
    List,
    /// Remove a rule
    #[command(alias = "rm")]
    Remove {
        /// Its id, as `list` shows it
        rule: String,
    },
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        match self {
            Self::Add { text, pattern, paths } => {
                let rule: StandingRule =
                    project.post("/standing-rules", &NewStandingRule { text, pattern, paths })?;
                let mut page = Page::default();
                describe(&mut page, &rule);
                page.line([dim(
                    "It holds from now on. To share it, commit .muster/rules.md on the target branch.",
                )]);
                output.show(&rule, &page)
            }
            Self::List => {
                let rules: Vec<StandingRule> = project.list("/standing-rules", "rules")?;
                let mut page = Page::default();
                rules.iter().for_each(|rule| describe(&mut page, rule));
                if rules.is_empty() {
                    page.line([plain("No rules. `muster rule add TEXT` adds one.")]);
                }
                output.show(&json!({ "rules": rules }), &page)
            }
            Self::Remove { rule } => {
                let result: Value = project.under("standing-rules", &rule).delete()?;
                output.show(&result, &Page::of([plain(format!("Removed rule {rule}."))]))
            }
        }
    }
}

fn describe(page: &mut Page, StandingRule { id, text, pattern, paths }: &StandingRule) {
    page.line([accent(id), plain(format!("  {text}"))]);
    let indent = " ".repeat(id.len());
    for (name, value) in pattern.iter().map(|it| ("pattern", it)).chain(paths.iter().map(|it| ("path", it))) {
        page.line([dim(format!("{indent}  {name}: ")), plain(value)]);
    }
}
