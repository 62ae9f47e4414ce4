//! Carries a change to one version of the settings over to another, key by key.

use serde_json::{Value, json};

use super::Config;

impl Config {
    /// These settings, with the changes between `from` and `to` applied. A list is replaced as a whole.
    pub fn with_change(&self, from: &Self, to: &Self) -> Result<Self, serde_json::Error> {
        let mut combined = json!(self);
        carry(&mut combined, &json!(from), &json!(to));
        serde_json::from_value(combined)
    }
}

fn carry(onto: &mut Value, from: &Value, to: &Value) {
    match (onto, from, to) {
        (Value::Object(onto), Value::Object(from), Value::Object(to)) => {
            onto.retain(|key, _| to.contains_key(key) || !from.contains_key(key));
            for (key, value) in to.iter().filter(|(key, value)| from.get(*key) != Some(value)) {
                carry(onto.entry(key).or_insert(Value::Null), from.get(key).unwrap_or(&Value::Null), value);
            }
        }
        (onto, _, to) => *onto = to.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_that_were_changed_are_carried_over() {
        let target = "budget.day_turns = 5\nchecks = { build = 'make', test = 'make test' }";
        let old = "review.auto_merge = true\nchecks = { lint = 'true', test = 'true' }";
        let cases = [
            (old.to_owned(), target.to_owned()),
            (format!("{old}\nbudget.task_turns = 2"), format!("{target}\nbudget.task_turns = 2")),
            (old.replace("lint = 'true'", "e2e = 'x'"), target.replace(" }", ", e2e = 'x' }")),
            (old.replace("test = 'true'", "test = 'x'"), target.replace("make test", "x")),
            (old.replace(", test = 'true'", ""), target.replace(", test = 'make test'", "")),
        ];
        let read = |text: &str| Config::parse(text).unwrap();
        for (edited, expected) in cases {
            let combined = read(target).with_change(&read(old), &read(&edited)).unwrap();
            // As text, so that the order of the checks counts.
            assert_eq!(json!(combined).to_string(), json!(read(&expected)).to_string(), "{edited}");
        }
    }
}
