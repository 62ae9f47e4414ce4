//! Gives the window a UI that is not the built-in one.

use std::borrow::Cow;
use std::iter;

use tauri::Wry;
use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};

pub struct Replacement(pub muster_cli::Assets);

impl tauri::Assets<Wry> for Replacement {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        self.0(key.as_ref().trim_start_matches('/'))
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
