//! Finds the title and the items in a backlog's Markdown.

use std::ops::Range;

use drover_protocol::Problem;
use pulldown_cmark::{Event, Parser, Tag};

use super::links;
use crate::text;

/// What word processors and chat programs put in place of a bullet.
const OTHER_BULLETS: [char; 7] = ['•', '◦', '‣', '▪', '●', '–', '—'];
const TICKED: [&str; 6] = ["[x]", "[X]", "☑", "☒", "✅", "✓"];
const UNTICKED: [&str; 3] = ["[ ]", "[]", "☐"];

/// Headings over what is not work: words for every item, and what has been done.
const ASIDES: [&str; 14] = [
    "about",
    "background",
    "constraints",
    "context",
    "conventions",
    "introduction",
    "non-goals",
    "not in scope",
    "note",
    "notes",
    "out of scope",
    "overview",
    "references",
    "summary",
];
const DONE: [&str; 3] = ["completed", "done", "finished"];

pub(super) struct Outline {
    pub title: Option<String>,
    /// All the prose that belongs to no item.
    pub introduction: String,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    /// From 1.
    pub line: usize,
    /// As it is written.
    pub number: Option<u32>,
    /// How many headings stand above it, since numbers may start again under each.
    pub section: usize,
    /// The last of those.
    pub heading: Option<String>,
    pub is_ticked: bool,
    pub title: String,
    /// The lines under its first, without their indentation.
    pub body: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading(usize),
    ListItem,
    Prose,
    /// A heading and all that is under it, which is no item.
    Aside,
}

/// A heading, an item of a list or any other block, at the top level.
struct Block {
    kind: Kind,
    lines: Range<usize>,
}

pub(super) fn read(typed: &str) -> Result<Outline, Problem> {
    text::prose("list", typed)?;
    let typed = typed.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let typed = dedent(&Vec::from_iter(typed.lines()));
    let lines = Vec::from_iter(typed.lines());
    let mut blocks = blocks(&lines);
    let title = take_title(&mut blocks).map(|title| heading_text(lines[title.lines.start]).to_owned());
    let blocks = set_sections_aside(blocks, &lines);
    let level = item_level(&blocks, &lines);

    // Each item, with the end of its text and the headings above it.
    let mut items: Vec<(&Block, usize, usize)> = Vec::new();
    let (mut prose, mut headings, mut is_in_item) = (Vec::new(), Vec::new(), false);
    for block in &blocks {
        let first_line = lines[block.lines.start];
        let is_indented = |first: &Block| indent(first_line) >= indent(lines[first.lines.start]) + 2;
        let continues = match (block.kind, level) {
            (Kind::Heading(own), Some(level)) => own > level,
            (Kind::Heading(_) | Kind::Aside, _) => false,
            (_, Some(_)) => true,
            (Kind::Prose, None) if links::starts_with_link(first_line) => true,
            (_, None) => items.last().is_some_and(|(first, ..)| is_indented(first)),
        };
        if let Some((_, end, _)) = items.last_mut().filter(|_| is_in_item && continues) {
            *end = block.lines.end;
            continue;
        }
        is_in_item = block.kind == level.map_or(Kind::ListItem, Kind::Heading);
        match block.kind {
            _ if is_in_item => items.push((block, block.lines.end, headings.len())),
            Kind::Heading(_) => headings.push(heading_text(first_line)),
            _ => prose.push(lines[block.lines.clone()].join("\n").trim().to_owned()),
        }
    }
    let mut entries = Vec::from_iter(
        items.into_iter().filter_map(|(block, end, section)| entry(block, end, section, &lines)),
    );
    for entry in &mut entries {
        entry.heading = entry.section.checked_sub(1).map(|at| headings[at].to_owned());
        entry.is_ticked |= entry.heading.as_deref().is_some_and(|heading| is_one_of(heading, &DONE));
    }
    Ok(Outline { title, introduction: prose.join("\n\n"), entries })
}

fn is_one_of(heading: &str, names: &[&str]) -> bool {
    names.contains(&heading.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().as_str())
}

/// Says whether a heading has a number or a checkbox.
fn is_marked(line: &str) -> bool {
    take_number(heading_text(line)).0.is_some() || take_box(heading_text(line)).0.is_some()
}

/// Joins each section that is no work into one block: notes and the like, and a plain heading among numbered ones.
fn set_sections_aside(blocks: Vec<Block>, lines: &[&str]) -> Vec<Block> {
    let mut numbered = [0; 7];
    for block in &blocks {
        if let Kind::Heading(level) = block.kind {
            numbered[level] += usize::from(take_number(heading_text(lines[block.lines.start])).0.is_some());
        }
    }
    let mut kept: Vec<Block> = Vec::new();
    // The levels of the aside that is under way, and of the headings above the block that may be items.
    let (mut aside, mut above): (Option<usize>, Vec<usize>) = (None, Vec::new());
    for block in blocks {
        if let Kind::Heading(level) = block.kind
            && aside.is_none_or(|aside| level <= aside)
        {
            let line = lines[block.lines.start];
            above.retain(|outer| *outer < level);
            let is_aside = is_one_of(heading_text(line), &ASIDES) || numbered[level] > 1 && !is_marked(line);
            // "Notes" under an item's heading are that item's.
            aside = (is_aside && above.is_empty()).then_some(level);
            if aside.is_some() {
                kept.push(Block { kind: Kind::Aside, ..block });
                continue;
            }
            above.push(level);
        }
        match kept.last_mut().filter(|_| aside.is_some()) {
            Some(last) => last.lines.end = block.lines.end,
            None => kept.push(block),
        }
    }
    kept
}

fn blocks(lines: &[&str]) -> Vec<Block> {
    let mut source = String::new();
    let mut starts = Vec::new();
    for line in lines {
        starts.push(source.len());
        source += &with_plain_bullet(line);
        source.push('\n');
    }
    let line_of = |offset: usize| starts.partition_point(|start| *start <= offset).saturating_sub(1);
    let (mut blocks, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new(&source).into_offset_iter() {
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        let kind = match (depth, tag) {
            (1, Tag::Heading { level, .. }) => Kind::Heading(level as usize),
            (2, Tag::Item) => Kind::ListItem,
            (1, Tag::List(_) | Tag::HtmlBlock) | (2.., _) => continue,
            _ => Kind::Prose,
        };
        let text = &source[range.clone()];
        let first = line_of(range.start + text.len() - text.trim_start().len());
        // A list inside a quotation is part of that.
        if blocks.last().is_none_or(|last: &Block| last.lines.end <= first) {
            let last = line_of(range.start + text.trim_end().len().saturating_sub(1)).max(first);
            blocks.push(Block { kind, lines: first..last + 1 });
        }
    }
    blocks
}

/// Rewrites a line that a person would take for an item, and Markdown would not.
fn with_plain_bullet(line: &str) -> String {
    let (margin, rest) = line.split_at(line.len() - line.trim_start().len());
    let has_box = |text: &str| TICKED.iter().chain(&UNTICKED).any(|mark| text.starts_with(mark));
    match rest.strip_prefix(OTHER_BULLETS).or(rest.strip_prefix(['-', '*']).filter(|rest| has_box(rest))) {
        Some(text) => format!("{margin}- {}", text.trim_start()),
        None if has_box(rest) => format!("{margin}- {rest}"),
        None => line.to_owned(),
    }
}

/// The title is a first heading that stands above all others, and that is not the only item.
fn take_title(blocks: &mut Vec<Block>) -> Option<Block> {
    let at = blocks.iter().position(|block| block.kind != Kind::Prose)?;
    let Kind::Heading(level) = blocks[at].kind else { return None };
    let rest = &blocks[at + 1..];
    let has_peer = rest.iter().any(|block| matches!(block.kind, Kind::Heading(other) if other <= level));
    (!has_peer && rest.iter().any(|block| block.kind != Kind::Prose)).then(|| blocks.remove(at))
}

/// Returns the level of the headings that are the items, or `None` if headings only group the items of lists.
fn item_level(blocks: &[Block], lines: &[&str]) -> Option<usize> {
    let what_follows = |level: usize| {
        let places = (0..blocks.len()).filter(move |at| blocks[*at].kind == Kind::Heading(level));
        places.map(|at| blocks.get(at + 1).map(|next| next.kind))
    };
    let only_groups = |level: &usize| {
        what_follows(*level).all(|next| matches!(next, Some(Kind::Heading(other)) if other > *level))
    };
    let level = (1..=6).find(|level| !only_groups(level))?;

    let first_lines =
        |kind: Kind| blocks.iter().filter(move |block| block.kind == kind).map(|it| lines[it.lines.start]);
    if first_lines(Kind::ListItem).next().is_none() {
        return Some(level);
    }
    let has_boxes =
        first_lines(Kind::ListItem).any(|line| take_box(take_number(without_bullet(line)).1).0.is_some());
    let are_marked = first_lines(Kind::Heading(level)).all(is_marked);
    let (headings, with_list) = (
        what_follows(level).count(),
        what_follows(level).filter(|next| *next == Some(Kind::ListItem)).count(),
    );
    let lead_prose = headings > 1 && with_list * 2 < headings;
    // Any two of these three signs decide it.
    ([are_marked, lead_prose, !has_boxes].into_iter().filter(|sign| *sign).count() >= 2).then_some(level)
}

/// Returns `None` for a bullet with nothing after it.
fn entry(block: &Block, end: usize, section: usize, lines: &[&str]) -> Option<Entry> {
    let first = lines[block.lines.start];
    let is_heading = block.kind != Kind::ListItem;
    let (outer_box, rest) = take_box(if is_heading { heading_text(first) } else { without_bullet(first) });
    let (number, rest) = take_number(rest);
    let (inner_box, rest) = take_box(rest);
    let wrapped_in =
        |mark: &str| rest.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.contains(mark));
    let title = wrapped_in("~~").or(wrapped_in("**")).unwrap_or(rest).to_owned();
    let body = dedent(&lines[if is_heading { block.lines.end } else { block.lines.start + 1 }..end]);
    let is_ticked = outer_box.or(inner_box).unwrap_or(rest.starts_with("~~"));
    let line = block.lines.start + 1;
    (!title.is_empty() || !body.trim().is_empty()).then_some(Entry {
        line,
        number,
        section,
        heading: None,
        is_ticked,
        title,
        body,
    })
}

fn heading_text(line: &str) -> &str {
    let text = line.trim().trim_start_matches('#').trim();
    let without_closing = text.trim_end_matches('#');
    if without_closing.ends_with(' ') { without_closing.trim_end() } else { text }
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    line.strip_prefix(['-', '*', '+']).or(line.strip_prefix(OTHER_BULLETS)).unwrap_or(line).trim_start()
}

/// Splits off a number such as `1.`, `2)` or `Task 3:`.
fn take_number(whole: &str) -> (Option<u32>, &str) {
    let after_noun = whole.split_once(' ').filter(|(noun, _)| is_one_of(noun, &["task", "item", "step"]));
    let text = after_noun.map_or(whole, |(_, rest)| rest);
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let rest = text[digits..].strip_prefix(['.', ')', ':']);
    match (text[..digits].parse(), rest) {
        (Ok(number), Some(rest)) if rest.chars().next().is_none_or(char::is_whitespace) => {
            (Some(number), rest.trim_start())
        }
        _ => (None, whole),
    }
}

/// Splits off a checkbox, and says whether it is ticked.
fn take_box(text: &str) -> (Option<bool>, &str) {
    for mark in TICKED.iter().chain(&UNTICKED) {
        // `[x](…)` is a link.
        if let Some(rest) = text.strip_prefix(mark).filter(|rest| !rest.starts_with('(')) {
            return (Some(TICKED.contains(mark)), rest.trim_start());
        }
    }
    (None, text)
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// Joins lines without the indentation that all of them have.
fn dedent(lines: &[&str]) -> String {
    let common =
        lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    let shorten = |line: &&'_ str| {
        let cut = line.char_indices().map(|(at, _)| at).find(|at| indent(&line[..*at]) >= common);
        line[cut.unwrap_or(line.len())..].to_owned()
    };
    Vec::from_iter(lines.iter().map(shorten)).join("\n")
}
