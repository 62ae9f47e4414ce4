//! Splits a result that is too long for one answer. The first page has the result's own shape, with its longest
//! texts and lists cut short. Each later page says where its pieces belong, by JSON pointer.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};

/// The size of a page. An answer must stay under 30,000 bytes as sent, since OpenCode drops a longer line and other
/// agents truncate it. The remainder is for the envelope and the note on how to read the next page.
pub const PAGE_BYTES: usize = 28_000;
/// A value is never cut to fit less room than this. It moves to the next page instead.
const LEAST_ROOM: usize = 200;
/// What a piece costs besides its pointer and its value.
const PIECE_BYTES: usize = 30;

pub struct Paged {
    pub first: Value,
    /// Pointers to what the first page has cut short.
    pub cut: Vec<String>,
    /// Each is a list of `{at, add}`. `add` goes on the end of the text or the list at `at`, or into the object.
    pub later: Vec<Vec<Value>>,
}

/// The part of a text, a list or an object that is still to be sent.
struct Rest {
    at: String,
    value: Value,
    /// For a list, how many of its items have been sent.
    sent: usize,
}

pub fn split(result: Value) -> Paged {
    if size(&result) <= PAGE_BYTES {
        return Paged { first: result, cut: Vec::new(), later: Vec::new() };
    }
    let mut rests = Vec::new();
    let first = take(Rest { at: String::new(), value: result, sent: 0 }, PAGE_BYTES, &mut rests);
    let cut = rests.iter().map(|rest| rest.at.clone()).collect();
    let mut waiting = VecDeque::from(rests);
    let mut later = Vec::new();
    while !waiting.is_empty() {
        later.push(next_page(&mut waiting));
    }
    Paged { first, cut, later }
}

/// Its size as sent: JSON inside a JSON string, where each quote and backslash is escaped again.
pub fn size(value: &Value) -> usize {
    let text = value.to_string();
    text.len() + text.bytes().filter(|byte| matches!(byte, b'"' | b'\\')).count()
}

/// The longest start of `text` whose [`size`] is at most `room`.
pub fn start_of(text: &str, room: usize) -> &str {
    let mut used = size(&json!(""));
    let end = text.char_indices().find(|(_, character)| {
        used += match character {
            '"' | '\\' => 4,
            '\n' | '\r' | '\t' => 3,
            '\0'..' ' => 7,
            other => other.len_utf8(),
        };
        used > room
    });
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

fn next_page(waiting: &mut VecDeque<Rest>) -> Vec<Value> {
    let mut pieces = Vec::new();
    let mut room = PAGE_BYTES;
    while let Some(rest) = waiting.pop_front() {
        let at = json!(rest.at);
        let label = size(&at) + PIECE_BYTES;
        if room < label + LEAST_ROOM {
            waiting.push_front(rest);
            break;
        }
        let mut rests = Vec::new();
        let add = take(rest, room - label, &mut rests);
        room -= label + size(&add);
        pieces.push(json!({ "at": at, "add": add }));
        if !rests.is_empty() {
            rests.into_iter().rev().for_each(|rest| waiting.push_front(rest));
            break;
        }
    }
    pieces
}

/// As much as fits in `room`, which is at least [`LEAST_ROOM`]. What doesn't fit is added to `rests`.
fn take(Rest { at, value, sent }: Rest, room: usize, rests: &mut Vec<Rest>) -> Value {
    match value {
        Value::String(mut text) => {
            let rest = text.split_off(start_of(&text, room).len());
            if !rest.is_empty() {
                rests.push(Rest { at, value: rest.into(), sent: 0 });
            }
            text.into()
        }
        Value::Array(items) => take_items(at, items, sent, room, rests).into(),
        Value::Object(fields) => take_fields(at, fields, room, rests).into(),
        small => small,
    }
}

/// Takes as many whole items as fit. If not even the first fits, it is cut.
fn take_items(
    at: String,
    mut items: Vec<Value>,
    sent: usize,
    room: usize,
    rests: &mut Vec<Rest>,
) -> Vec<Value> {
    let mut used = "[]".len();
    let fitting = items.iter().take_while(|item| {
        used += size(item) + ",".len();
        used <= room
    });
    let fitting = fitting.count();
    let cuts_first = fitting == 0 && !items.is_empty() && room >= LEAST_ROOM + "[]".len();
    let rest = items.split_off(if cuts_first { 1 } else { fitting });
    if cuts_first {
        let first = Rest { at: format!("{at}/{sent}"), value: items[0].take(), sent: 0 };
        items[0] = take(first, room - "[]".len(), rests);
    }
    if !rest.is_empty() {
        rests.push(Rest { at, value: rest.into(), sent: sent + items.len() });
    }
    items
}

/// Short fields stay whole, and the long ones share the room that is left.
fn take_fields(
    at: String,
    mut fields: Map<String, Value>,
    room: usize,
    rests: &mut Vec<Rest>,
) -> Map<String, Value> {
    let mut shortest_first: Vec<_> = fields.iter().map(|(name, value)| (size(value), name.clone())).collect();
    shortest_first.sort();
    let mut room = room - "{}".len();
    let mut left_out = Map::new();
    for (place, (length, name)) in shortest_first.iter().enumerate() {
        let label = size(&json!(name)) + ":,".len();
        let value = &mut fields[name];
        let share = (room / (shortest_first.len() - place)).max(label + LEAST_ROOM);
        if label + length <= share.min(room) {
            room -= label + length;
        } else if share <= room {
            let at = format!("{at}/{}", name.replace('~', "~0").replace('/', "~1"));
            *value = take(Rest { at, value: value.take(), sent: 0 }, share - label, rests);
            room -= label + size(value);
        } else {
            left_out.insert(name.clone(), value.take());
        }
    }
    fields.retain(|name, _| !left_out.contains_key(name));
    if !left_out.is_empty() {
        rests.push(Rest { at, value: left_out.into(), sent: 0 });
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(Paged { mut first, later, .. }: Paged) -> Value {
        for piece in later.into_iter().flatten() {
            match (first.pointer_mut(piece["at"].as_str().unwrap()).unwrap(), piece["add"].clone()) {
                (Value::String(text), Value::String(more)) => text.push_str(&more),
                (Value::Array(items), Value::Array(more)) => items.extend(more),
                (Value::Object(fields), Value::Object(more)) => fields.extend(more),
                other => panic!("{other:?}"),
            }
        }
        first
    }

    fn random(rng: &mut fastrand::Rng, depth: usize) -> Value {
        let count = if depth == 1 && rng.u8(..8) == 0 { 1_500 } else { rng.usize(..5) };
        match rng.u8(if depth == 0 { 0..2 } else { 1..6 }) {
            0 => rng.u64(..).into(),
            1 => {
                let letters = ["a", "\"", "\\", "\n", "\u{1}", "\u{8}", "é", "🚀"];
                let length =
                    if rng.u16(..if depth == 0 { 300 } else { 2 }) == 0 { 30_000 } else { rng.usize(..40) };
                String::from_iter((0..length).map(|_| letters[rng.usize(..letters.len())])).into()
            }
            2 | 3 => (0..count).map(|_| random(rng, depth - 1)).collect(),
            _ => {
                (0..count).map(|n| (format!("k/~{n}"), random(rng, depth - 1))).collect::<Map<_, _>>().into()
            }
        }
    }

    #[test]
    fn every_page_fits_and_together_they_are_the_result() {
        let mut long_ones = 0;
        for seed in 0..40 {
            let result = random(&mut fastrand::Rng::with_seed(seed), 3);
            let paged = split(result.clone());
            let pages = paged.later.iter().map(|pieces| json!(pieces)).chain([paged.first.clone()]);
            for page in pages {
                let sent = json!(page.to_string()).to_string();
                assert!(sent.len() <= PAGE_BYTES + 4, "seed {seed}: {} bytes", sent.len());
            }
            long_ones += usize::from(!paged.later.is_empty());
            assert!(joined(paged) == result, "seed {seed}");
        }
        assert!(long_ones >= 10, "only {long_ones} needed pages");
    }

    #[test]
    fn short_fields_are_whole_on_the_first_page_wherever_they_stand() {
        let long = "x".repeat(100_000);
        let paged = split(json!({ "description": long, "comments": [{ "text": long, "id": 7 }], "id": 3 }));
        assert_eq!([&paged.first["id"], &paged.first["comments"][0]["id"]], [3, 7]);
        assert_eq!(paged.cut, ["/description", "/comments/0/text"]);
    }
}
