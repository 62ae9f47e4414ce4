use super::*;

/// The same edit in three files, in each of which `N` is another number.
fn thrice(extension: &str, before: &str, after: &str) -> Vec<(String, String, String)> {
    let file = |n: u32| {
        let numbered = |text: &str| text.replace('N', &n.to_string());
        (format!("f{n}.{extension}"), numbered(before), numbered(after))
    };
    (1..=3).map(file).collect()
}

#[test]
fn an_edit_that_means_the_same_everywhere_is_read_once() {
    for (extension, before, after, label) in [
        ("py", "vN = load(N)\n", "vN = fetch(N)\n", "`load` becomes `fetch`"),
        (
            "rs",
            "fn fN() { a.load(); } // load\n",
            "fn fN() { a.fetch(); } // fetch\n",
            "`load` becomes `fetch`",
        ),
        ("js", "load(N);\n", "load(N, ctx);\n", "`load` gains the argument `ctx`"),
        ("js", "load(\n  N,\n);\n", "load(\n  N,\n  ctx,\n);\n", "`load` gains the argument `ctx`"),
        (
            "go",
            "package p\nvar v = load(N)\n",
            "package p\nvar v = load(ctx, N)\n",
            "`load` gains the argument `ctx`",
        ),
        ("c", "int v = load(N, 0);\n", "int v = load(N);\n", "`load` loses the argument `0`"),
        ("py", "vN = 1\n", "import os\nvN = 1\n", "`import os` is added"),
        ("java", "// 2020\nclass CN {}\n", "// 2021\nclass CN {}\n", "`2020` becomes `2021`"),
        ("md", "Call load, N.\n", "Call fetch, N.\n", "`load` becomes `fetch`"),
        ("toml", "version = 1.0\nN\n", "version = 1.1\nN\n", "`version = 1.0` becomes `version = 1.1`"),
    ] {
        let analysis = analyse(&thrice(extension, before, after));
        assert_eq!(sizes(&analysis), [(GroupKind::Repeated, 3)], "{after}");
        assert_eq!(analysis.groups[0].label, label);
        assert_eq!(3 * analysis.reading.lines_to_read, analysis.reading.changed_lines);
    }
}

#[test]
fn a_repeated_change_of_behaviour_is_read_each_time() {
    for (extension, before, after) in [
        ("js", "if (a < N) b();\n", "if (a <= N) b();\n"),
        ("js", "a(N, true);\n", "a(N, false);\n"),
        ("js", "a(N, 'GET');\n", "a(N, 'PUT');\n"),
        ("js", "a(N);\n", "await a(N);\n"),
        ("js", "check();\na(N);\n", "a(N);\n"),
        ("js", "a(N);\n", "// a(N);\n"),
        ("js", "aN(1);\n", "aN(1, ctx);\n"),
        ("ts", "aN<T>(1);\n", "aN<T>(1, true);\n"),
        ("js", "g(a, b, N);\n", "g(c, c, N);\n"),
        ("js", "/* a */\ncheck(N);\n/* b */\n", "/* a\ncheck(N);\n/* b */\n"),
        ("js", "a([N]);\n", "a([N, 1]);\n"),
        ("py", "aN = b and c\n", "aN = b or c\n"),
        ("py", "loose = N\na(strict)\n", "loose = N\na(loose)\n"),
        ("py", "if a:\n    b(N)\n    load()\n", "if a:\n    b(N)\nfetch()\n"),
        ("py", "if a:\n    b(N)\n    c()\n", "if a:\n    b(N)\n# why\nc()\n"),
        ("rb", "aN if b\n", "aN unless b\n"),
        ("yml", "aN:\n  b: 1\n  c: 1\n", "aN:\n  b: 1\nc: 1\n"),
        ("rs", "fn broken( { load(N) }\n", "fn broken( { fetch(N) }\n"),
    ] {
        assert_nothing_is_folded(&analyse(&thrice(extension, before, after)), after);
    }
}

#[test]
fn a_hunk_that_does_more_or_other_stays_out() {
    for (before, after, odd) in [
        ("load(N);\n", "fetch(N);\n", "fetch(1 + 1);\n"),
        ("load(N);\n", "fetch(N);\n", "fetch(1);\nleak();\n"),
        ("load(N);\n", "load(N, ctx);\n", "load(ctx, 1);\n"),
        ("load(N);\n", "load(N, ctx);\n", "load(1, 2, ctx);\n"),
        ("load(N);\n", "load(N, ctx);\n", "load(1, ctx.other);\n"),
    ] {
        let mut files = thrice("js", before, after);
        assert_eq!(sizes(&analyse(&files[..2])), [], "two are no group");
        files.push(("odd.js".to_owned(), before.replace('N', "1"), odd.to_owned()));
        assert_eq!(sizes(&analyse(&files)), [(GroupKind::Repeated, 3)], "{odd}");
    }
}

#[test]
fn calling_another_function_that_exists_beside_the_first_is_no_rename() {
    let mut files = thrice("py", "strict(N)\n", "loose(N)\n");
    let strict = "def strict(a):\n    assert a\n";
    files.push(("checks.py".to_owned(), strict.to_owned(), format!("{strict}def loose(a):\n    pass\n")));
    assert_nothing_is_folded(&analyse(&files), "");
}

#[test]
fn the_example_of_a_rename_is_code_and_not_a_comment() {
    let mut files = thrice("js", "// load N\n", "// fetch N\n");
    files.push(("z.js".to_owned(), "load();\n".to_owned(), "fetch();\n".to_owned()));
    assert_eq!(analyse(&files).groups[0].files[0].path, "z.js");
}

#[test]
fn a_flagged_hunk_is_never_a_member() {
    let files = changes(&thrice("js", "load(N);\n", "fetch(N);\n"));
    let flags = Flags { never_folded: [files[0].hunks[0].id.clone()].into(), ..Flags::default() };
    assert_nothing_is_folded(&Reader::default().analyse(&files, &flags), "");
}
