//! The rule over everything: change one token in a member of a group, and that hunk leaves the group.

use super::*;
use crate::tokens::is_in_word;

const ROUNDS: u64 = 600;
const OTHER_TOKENS: [&str; 8] = ["other", "7", "-", "<", "true", "!", "\"\"", ""];

/// For each language: what a file begins and ends with, and a function called `NAME` that calls `CALL`.
const SAMPLES: [(&str, &str, &str, &str); 8] = [
    (
        "rs",
        "",
        "",
        "fn NAME(a: u32) -> u32 {\n    let b = a * 2; // twice\n    let c = \"x y\";\n    CALL\n}\n",
    ),
    ("py", "", "", "def NAME(a):\n    b = a * 2  # twice\n    c = 'x y'\n    return CALL\n"),
    (
        "js",
        "",
        "",
        "function NAME(a) {\n  const b = a * 2; // twice\n  const c = `x ${b}`;\n  return CALL;\n}\n",
    ),
    ("ts", "", "", "function NAME(a: number) {\n  const b = a * 2;\n  const c = 'x y';\n  return CALL;\n}\n"),
    ("go", "package p\n", "", "func NAME(a int) int {\n\tb := a * 2\n\tc := \"x y\"\n\treturn CALL\n}\n"),
    (
        "java",
        "class A {\n",
        "}\n",
        "int NAME(int a) {\n  int b = a * 2;\n  var c = \"x y\";\n  return CALL;\n}\n",
    ),
    ("c", "", "", "int NAME(int a) {\n  int b = a * 2;\n  char c = ' ';\n  return CALL;\n}\n"),
    ("cpp", "", "", "int NAME(int a) {\n  auto b = a * 2;\n  auto c = \"x y\";\n  return CALL;\n}\n"),
];

/// A diff with a rename, a new argument, a move and a reformatting. Each file has one hunk.
fn mechanical_diff(
    (extension, head, tail, function): (&str, &str, &str, &str),
) -> Vec<(String, String, String)> {
    let function = |name: &str, call: &str| function.replace("NAME", name).replace("CALL", call);
    let file = |name: &str, before: &str, after: &str| {
        (format!("{name}.{extension}"), format!("{head}{before}{tail}"), format!("{head}{after}{tail}"))
    };
    let mut files = Vec::new();
    for name in ["a", "b", "c", "d"] {
        files.push(file(
            &format!("rename_{name}"),
            &function(name, "load(b, c) + 1"),
            &function(name, "fetch(b, c) + 1"),
        ));
        files.push(file(
            &format!("extend_{name}"),
            &function(name, "save(b) + 1"),
            &function(name, "save(b, 0) + 1"),
        ));
    }
    files.push(file("format", &function("f", "put(b,c)+1"), &function("f", "put(b, c) + 1")));
    let (kept, moved) = (function("kept", "b"), function("moved", "send(b, c)"));
    files.push(file("move_from", &format!("{kept}{moved}"), &kept));
    files.push(file("move_to", &kept, &format!("{kept}{moved}")));
    files
}

#[test]
fn a_member_with_one_token_changed_leaves_its_group() {
    let reader = Reader::default();
    let members = |files: &[(String, String, String)]| {
        let groups = reader.analyse(&changes(files), &Flags::default()).groups;
        Vec::from_iter(groups.into_iter().flat_map(|group| group.files).map(|file| file.path))
    };
    for seed in 0..ROUNDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut files = mechanical_diff(SAMPLES[random.usize(..SAMPLES.len())]);
        assert_eq!(members(&files).len(), files.len(), "seed {seed}: all is mechanical before the change");

        let index = random.usize(..files.len());
        let change = &changes(&files[index..=index])[0];
        let (path, before, after) = &mut files[index];
        let span = change.hunks[0].span;
        let (text, lines) = if span.new.is_empty() { (before, span.old) } else { (after, span.new) };
        let indexed = Text::new(text.as_bytes());
        let mut next = indexed.offset(lines.start);
        let tokens =
            indexed.slice(lines).chunk_by(|a, b| is_in_word(*a) && is_in_word(*b)).filter_map(|token| {
                next += token.len();
                (!token[0].is_ascii_whitespace()).then(|| next - token.len()..next)
            });
        let token = random.choice(Vec::from_iter(tokens)).unwrap();
        let others = Vec::from_iter(OTHER_TOKENS.into_iter().filter(|other| **other != text[token.clone()]));
        text.replace_range(token, random.choice(others).unwrap());

        let (path, text) = (path.clone(), text.clone());
        assert!(!members(&files).contains(&path), "seed {seed}: {path} is still a member as\n{text}");
    }
}
