//! Parses files, and remembers the results by blob.

use std::sync::Arc;

use muster_domain::change::FileChange;
use muster_domain::text::Text;
use muster_domain::{HunkId, ObjectId};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::format;
use crate::language::{Grammar, Language};
use crate::syntax::Syntax;

const MOST_SYNTAX_BYTES: u64 = 8 << 20;
const USUAL_SYNTAXES: usize = 64;
const MOST_FORMAT_PROOFS: usize = 2_000;

pub struct Reader {
    syntaxes: Cache<(ObjectId, Grammar), Option<Arc<Syntax>>, ByBytes>,
    /// By the ids of the hunks that were tried, which name the old blob, and by the new blob.
    format_proofs: Cache<(Vec<HunkId>, ObjectId, Language), Arc<[HunkId]>>,
}

#[derive(Clone)]
struct ByBytes;

impl<Key> Weighter<Key, Option<Arc<Syntax>>> for ByBytes {
    fn weight(&self, _: &Key, syntax: &Option<Arc<Syntax>>) -> u64 {
        syntax.as_ref().map_or(size_of::<Syntax>(), |syntax| syntax.bytes()) as u64
    }
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            syntaxes: Cache::with_weighter(USUAL_SYNTAXES, MOST_SYNTAX_BYTES, ByBytes),
            format_proofs: Cache::new(MOST_FORMAT_PROOFS),
        }
    }
}

impl Reader {
    /// The file's hunks that change only white space, and provably nothing that it means.
    pub fn whitespace_only(&self, file: &FileChange) -> Arc<[HunkId]> {
        let candidates = format::candidates(file);
        let language = Language::of(&file.entries.path);
        let is_same_language = language == Language::of(file.entries.base_path());
        let Some(new) = file.entries.new.as_ref().filter(|_| is_same_language && !candidates.is_empty())
        else {
            return Arc::default();
        };
        let key = (candidates.iter().map(|hunk| hunk.id.clone()).collect(), new.object.clone(), language);
        self.format_proofs.get(&key).unwrap_or_else(|| {
            let proven: Arc<[HunkId]> = format::proven(language, file, &candidates).into();
            self.format_proofs.insert(key, proven.clone());
            proven
        })
    }

    /// `None` if the text doesn't parse.
    pub(crate) fn syntax(&self, grammar: Grammar, blob: &ObjectId, text: &Text) -> Option<Arc<Syntax>> {
        let key = (blob.clone(), grammar);
        self.syntaxes.get(&key).unwrap_or_else(|| {
            let syntax = Syntax::parse(grammar, text).map(Arc::new);
            self.syntaxes.insert(key, syntax.clone());
            syntax
        })
    }
}
