//! The languages that are parsed, and what the nodes of their grammars stand for.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use bstr::ByteSlice;
use muster_domain::RepoPath;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// A larger file is not parsed.
pub(crate) const MOST_PARSED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grammar {
    C,
    Cpp,
    Go,
    Java,
    JavaScript,
    Json,
    Python,
    Rust,
    Tsx,
    TypeScript,
}

const READ_BY_PROGRAMS: [&str; 4] = ["CMakeLists", "requirements", "constraints", "robots"];

const GRAMMAR_COUNT: usize = Grammar::TypeScript as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Code(Grammar),
    Json,
    Yaml,
    /// `.txt`, in which no white space has a meaning.
    PlainText,
    /// Documents, in which the order of paragraphs changes no behaviour.
    Markup,
    Other,
}

impl Language {
    pub fn of(path: &RepoPath) -> Self {
        let name = path.file_name();
        match name.rsplit_once_str(".").map_or(&b""[..], |(_, extension)| extension) {
            b"c" => Self::Code(Grammar::C),
            // The grammar of C++ also reads most of C.
            b"h" | b"cc" | b"cpp" | b"cxx" | b"hh" | b"hpp" | b"hxx" => Self::Code(Grammar::Cpp),
            b"go" => Self::Code(Grammar::Go),
            b"java" => Self::Code(Grammar::Java),
            b"js" | b"jsx" | b"mjs" | b"cjs" => Self::Code(Grammar::JavaScript),
            b"py" | b"pyi" => Self::Code(Grammar::Python),
            b"rs" => Self::Code(Grammar::Rust),
            b"tsx" => Self::Code(Grammar::Tsx),
            b"ts" | b"mts" | b"cts" => Self::Code(Grammar::TypeScript),
            b"json" => Self::Json,
            b"yml" | b"yaml" => Self::Yaml,
            b"txt" if !READ_BY_PROGRAMS.iter().any(|it| path.as_bytes().contains_str(it)) => Self::PlainText,
            b"md" | b"rst" | b"adoc" => Self::Markup,
            _ => Self::Other,
        }
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::PlainText | Self::Markup)
    }
}

/// What a kind of node is. The grammars name their kinds alike, so one table serves them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Name,
    Comment,
    /// A string, a character, a regular expression or the text of JSX. All of its white space counts.
    Literal,
    Import,
    Arguments,
    Parameters,
    Function,
    /// A function with no name of its own.
    Closure,
    /// Defines a name that is not a function's.
    Definition,
    /// Defines a name, and a function's if its value is one.
    Variable,
    Other,
}

impl NodeKind {
    fn named(kind: &str) -> Self {
        match kind {
            "use_declaration"
            | "import_statement"
            | "import_from_statement"
            | "import_declaration"
            | "preproc_include" => Self::Import,
            "arguments" | "argument_list" => Self::Arguments,
            "parameters" | "formal_parameters" | "parameter_list" => Self::Parameters,
            "function_item"
            | "function_signature_item"
            | "function_definition"
            | "function_declaration"
            | "generator_function_declaration"
            | "function_signature"
            | "method_definition"
            | "method_declaration"
            | "method_signature"
            | "abstract_method_signature"
            | "constructor_declaration"
            | "macro_definition"
            | "preproc_function_def" => Self::Function,
            "arrow_function"
            | "function_expression"
            | "lambda"
            | "lambda_expression"
            | "func_literal"
            | "closure_expression" => Self::Closure,
            "struct_item"
            | "enum_item"
            | "union_item"
            | "trait_item"
            | "type_item"
            | "const_item"
            | "static_item"
            | "enum_variant"
            | "class_definition"
            | "class_declaration"
            | "abstract_class_declaration"
            | "interface_declaration"
            | "type_alias_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "type_spec"
            | "const_spec"
            | "var_spec"
            | "struct_specifier"
            | "class_specifier"
            | "enum_specifier"
            | "union_specifier"
            | "type_definition"
            | "preproc_def" => Self::Definition,
            "variable_declarator" | "assignment" => Self::Variable,
            "regex"
            | "jsx_text"
            | "char_literal"
            | "character_literal"
            | "rune_literal"
            | "template_literal_type" => Self::Literal,
            _ if kind.contains("string") => Self::Literal,
            _ if kind.ends_with("comment") => Self::Comment,
            _ if kind.ends_with("identifier")
                && !kind.starts_with("scoped")
                && !kind.starts_with("qualified") =>
            {
                Self::Name
            }
            _ => Self::Other,
        }
    }
}

impl Grammar {
    /// `None` if the text is too large, or has anything that the grammar doesn't know.
    pub fn parse(self, text: &[u8]) -> Option<Tree> {
        if text.len() > MOST_PARSED_BYTES {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&self.language()).ok()?;
        // Recovering from an error can take long, and its result would not be used.
        let mut stop_at_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options)).filter(|tree| !tree.root_node().has_error())
    }

    pub fn kind_of(self, node: Node) -> NodeKind {
        static TABLES: [OnceLock<Vec<NodeKind>>; GRAMMAR_COUNT] = [const { OnceLock::new() }; GRAMMAR_COUNT];
        let table = TABLES[self as usize].get_or_init(|| {
            let language = self.language();
            let kind = |id| match language.node_kind_for_id(id) {
                Some(kind) if language.node_kind_is_named(id) => NodeKind::named(kind),
                _ => NodeKind::Other,
            };
            (0..language.node_kind_count() as u16).map(kind).collect()
        });
        table.get(usize::from(node.kind_id())).copied().unwrap_or(NodeKind::Other)
    }

    fn language(self) -> tree_sitter::Language {
        match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Json => tree_sitter_json::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        }
        .into()
    }
}
