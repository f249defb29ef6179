//! Reads a backlog: a list of work in Markdown, as people write it. docs/batches.md has the rules.

mod links;
mod outline;
#[cfg(test)]
mod tests;

use drover_protocol::{Backlog, BacklogItem, Problem, ProblemCode, display, limits};

use crate::text;

/// A longer first line goes into the item's text, and only its start is the title.
const TITLE_CHARS: usize = 200;

pub fn read(typed: &str) -> Result<Backlog, Problem> {
    let outline = outline::read(typed)?;
    let open = Vec::from_iter(outline.entries.iter().filter(|entry| !entry.is_ticked));
    if open.is_empty() && !outline.entries.is_empty() {
        return Err(Problem::invalid("Every item of the list is ticked.", "Add one that is still to do."));
    }
    check_count(open.len())?;
    let mut items = Vec::new();
    let links = links::resolve(&outline.entries)?;
    for ((entry, after), number) in open.iter().zip(links).zip(open_numbers(&outline.entries)) {
        let line = links::without_clauses(&entry.title);
        let title = display::excerpt(&line, TITLE_CHARS);
        if title.is_empty() {
            return Err(Problem::invalid(
                format!("The item on line {} has no title.", entry.line),
                "Give it one.",
            ));
        }
        // A number means nothing to the agent, and would be wrong once the list is reordered.
        let is_only_link =
            |line: &&str| links::starts_with_link(line) && links::without_clauses(line).is_empty();
        let long_title = Some(line.as_str()).filter(|line| line.chars().count() > TITLE_CHARS);
        let body = Vec::from_iter(
            long_title.into_iter().chain(entry.body.lines().filter(|line| !is_only_link(line))),
        )
        .join("\n");
        // Two sections may each have a "Fix lint".
        let heading =
            entry.heading.as_ref().filter(|_| open.iter().any(|other| other.section != entry.section));
        let body = heading
            .map_or(body.clone(), |heading| format!("{}\n\nListed under “{heading}”.", body.trim_end()));
        items.push(BacklogItem {
            title,
            body: body.trim_matches('\n').trim_end().to_owned(),
            after,
            issue: None,
            number: Some(number),
        });
    }
    if let Some(cycle) = find_cycle(&items) {
        return Err(in_a_circle(
            cycle.iter().map(|at| format!("“{}” on line {}", items[*at].title, open[*at].line)),
        ));
    }
    let skipped = (outline.entries.len() - open.len()) as u32;
    Ok(Backlog { title: outline.title, introduction: outline.introduction, items, skipped })
}

/// Returns the numbers that the user knows the open entries by: as written if they rise, and otherwise counted.
fn open_numbers(entries: &[outline::Entry]) -> Vec<u32> {
    let written: Option<Vec<u32>> = entries.iter().map(|entry| entry.number).collect();
    let rising = written.filter(|numbers| numbers.is_sorted_by(|one, next| one < next));
    let numbers = rising.unwrap_or_else(|| (1..).take(entries.len()).collect());
    numbers.into_iter().zip(entries).filter(|(_, entry)| !entry.is_ticked).map(|(number, _)| number).collect()
}

/// Refuses items that a client has edited into something that could not run.
pub fn check(items: &[BacklogItem]) -> Result<(), Problem> {
    check_count(items.len())?;
    for (at, item) in items.iter().enumerate() {
        let in_item = |problem: Problem| Problem {
            message: format!("Item {}: {}", at + 1, problem.message),
            ..problem
        };
        text::title(&item.title).map_err(in_item)?;
        if item.after.iter().any(|before| *before as usize >= items.len()) {
            return Err(in_item(Problem::invalid(
                "It comes after an item that is not in the list.",
                "Link it again.",
            )));
        }
    }
    match find_cycle(items) {
        Some(cycle) => Err(in_a_circle(cycle.iter().map(|at| format!("“{}”", items[*at].title)))),
        None => Ok(()),
    }
}

fn check_count(items: usize) -> Result<(), Problem> {
    if items == 0 {
        let advice = "Start each item with a bullet, a number, a checkbox or a heading.";
        return Err(Problem::invalid("The list has no items.", advice));
    }
    if items > limits::BATCH_ITEMS {
        let message =
            format!("The list has {items} items, and a batch takes at most {}.", limits::BATCH_ITEMS);
        return Err(Problem::new(ProblemCode::TooLarge, message, "Split it into several batches."));
    }
    Ok(())
}

fn in_a_circle(names: impl Iterator<Item = String>) -> Problem {
    let names = display::excerpt(&Vec::from_iter(names).join(", "), 600);
    Problem::invalid(
        format!("These items depend on each other in a cycle, so none could start: {names}."),
        "Take one of the links out.",
    )
}

/// Returns the places of the items of one cycle.
fn find_cycle(items: &[BacklogItem]) -> Option<Vec<usize>> {
    let mut can_start = vec![false; items.len()];
    let waits_for = |can_start: &[bool], at: usize| {
        items[at].after.iter().map(|before| *before as usize).find(|before| !can_start[*before])
    };
    while let Some(at) = (0..items.len()).find(|at| !can_start[*at] && waits_for(&can_start, *at).is_none()) {
        can_start[at] = true;
    }
    // Each item that is left waits for another that is left, so following them comes round.
    let mut path = vec![can_start.iter().position(|can_start| !can_start)?];
    loop {
        let next = waits_for(&can_start, *path.last()?)?;
        if let Some(start) = path.iter().position(|at| *at == next) {
            return Some(path.split_off(start));
        }
        path.push(next);
    }
}

/// Returns an item's description: its own text, and what the list says for all items.
pub fn item_text(body: &str, introduction: &str) -> String {
    if introduction.is_empty() {
        return body.to_owned();
    }
    format!("{body}\n\nThis is one item of a list, which also says:\n\n{introduction}")
        .trim_start_matches('\n')
        .to_owned()
}

/// Asks an agent for a list that `read` takes.
pub fn plan_request(goal: &str) -> String {
    format!(
        "Read this project, and draft a backlog for the goal below. Change nothing. The user will edit your list, and then \
         each item goes to an agent that sees only that item, and lands as one commit after the project's tests pass.\n\n\
         Make each item small enough for one sitting, and complete in itself, with its tests. Prefer items that touch \
         different files, as they run side by side. Link an item to another only if it needs that one's code.\n\n\
         Your last message must be the list and nothing else, in this form:\n\n\
         # A short title\n\n\
         1. What to do, in one line\n   The files, the details, and how to tell that it is done.\n\
         2. The next item\n   Its details.\n   Depends on 1.\n\n\
         The goal:\n\n{goal}"
    )
}
