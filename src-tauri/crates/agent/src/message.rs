//! Converts a prompt and its attachments to content blocks that the agent accepts.

use std::fs;

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent, ResourceLink};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use muster_api::Attachment;

/// The image types that every vision model accepts. Providers refuse an image of more than 5 MB once encoded.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const IMAGE_BYTES: u64 = 3_500_000;

pub(crate) fn blocks(text: &str, attachments: &[Attachment], takes_images: bool) -> Vec<ContentBlock> {
    let block = |Attachment { name, mime_type, size, path, .. }: &Attachment| {
        let is_inline = takes_images && IMAGE_TYPES.contains(&mime_type.as_str()) && *size <= IMAGE_BYTES;
        match is_inline.then(|| fs::read(path).ok()).flatten() {
            Some(bytes) => ContentBlock::Image(ImageContent::new(BASE64_STANDARD.encode(bytes), mime_type)),
            None => ContentBlock::ResourceLink(ResourceLink::new(name, format!("file://{}", path.display()))),
        }
    };
    [text.into()].into_iter().chain(attachments.iter().map(block)).collect()
}
