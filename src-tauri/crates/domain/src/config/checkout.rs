//! Finds the paths in the person's checkout that a command names. The sandbox hides the rest of the checkout.

use std::sync::LazyLock;

use regex::Regex;

/// Matches `$MUSTER_CHECKOUT` and the literal part of the path after it.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"\$(?:MUSTER_CHECKOUT\b|\{MUSTER_CHECKOUT\})"?(?<path>(?:/[\w.@+-]+)*)(?<pattern>[*?\[{$])?"#,
    )
    .expect("the pattern is valid")
});

/// The paths are relative to the checkout, and an empty one means all of it. A pattern such as `config/app*` gives its
/// folder.
pub fn paths_named_in_checkout(command: &str) -> Vec<&str> {
    let paths = MENTION.captures_iter(command).filter_map(|mention| {
        let mut path = mention.name("path")?.as_str();
        if mention.name("pattern").is_some() {
            path = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        }
        Some(path.trim_start_matches('/'))
    });
    paths.filter(|path| !path.split('/').any(|name| name == "..")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gets_the_paths_that_it_names_and_nothing_above_the_checkout() {
        let cases: [(&str, &[&str]); 7] = [
            ("cp $MUSTER_CHECKOUT/.env . && \"$MUSTER_CHECKOUT\"/ci/check.sh", &[".env", "ci/check.sh"]),
            ("cat \"${MUSTER_CHECKOUT}/data/a.json\"", &["data/a.json"]),
            ("cp $MUSTER_CHECKOUT/config/app* $MUSTER_CHECKOUT/keys/*.pem .", &["config", "keys"]),
            ("cd $MUSTER_CHECKOUT && make", &[""]),
            ("ls $MUSTER_CHECKOUT/../other", &[]),
            ("echo $MUSTER_CHECKOUTS", &[]),
            ("npm test", &[]),
        ];
        for (command, paths) in cases {
            assert_eq!(paths_named_in_checkout(command), paths, "{command}");
        }
    }
}
