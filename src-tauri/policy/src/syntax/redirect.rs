//! Redirections and heredocs.

use std::{cell::OnceCell, rc::Rc};

use super::{Heredoc, Parsed, Parser, Piece, Redirect, Unreadable, bare};

impl Parser<'_> {
    pub(super) fn heredoc_body(&mut self, heredoc: &Heredoc) -> Parsed<()> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.take_while(|c| c == '\t');
            }
            // Bash lets `EOF)` close both the heredoc and the substitution around it.
            let closes = self.rest.strip_prefix(&heredoc.delimiter).is_some_and(|rest| rest.starts_with(')'));
            if closes && self.depth > 1 {
                self.eat(&heredoc.delimiter);
                break;
            }
            let line = self.take_while(|c| c != '\n');
            if line.trim_end_matches('\r') == heredoc.delimiter {
                self.eat("\n");
                break;
            }
            self.eat("\n");
            text.extend([line, "\n"]);
        }
        let body = if heredoc.expands {
            Parser::new(&text, self.depth).quoted(None)?
        } else {
            vec![Piece::Text { text, quoted: true }]
        };
        heredoc.body.set(body).map_err(|_| Unreadable)
    }

    /// Skips blanks, then reads one redirection if there is one.
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.blanks();
        let start = self.rest;
        let descriptor = self.take_while(|c| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let operator = operators.into_iter().find(|operator| self.rest.starts_with(operator));
        let Some(operator) = operator
            .filter(|operator| !self.at_process() && (descriptor.is_empty() || !operator.starts_with('&')))
        else {
            self.rest = start;
            return Ok(false);
        };
        self.eat(operator);
        self.blanks();
        let before = self.rest;
        let target = self.word()?;
        if target.is_empty() {
            return Err(Unreadable);
        }
        let duplicates = bare(&target).is_some_and(|to| to.chars().all(|c| c.is_ascii_digit() || c == '-'));
        redirects.push(match operator {
            "<&" | ">&" if duplicates => return Ok(true),
            "<" | "<&" => Redirect::Read(target),
            "<<<" => Redirect::Text(Rc::new(target.into())),
            "<<" | "<<-" => {
                let typed = &before[..before.len() - self.rest.len()];
                let delimiter = shlex::split(typed).ok_or(Unreadable)?.concat();
                let body = Rc::new(OnceCell::new());
                let (expands, strips_tabs) = (delimiter == typed, operator == "<<-");
                self.heredocs.push(Heredoc { delimiter, expands, strips_tabs, body: body.clone() });
                Redirect::Text(body)
            }
            _ => Redirect::Write {
                target,
                append: operator.ends_with(">>"),
                stdout: matches!(descriptor, "" | "1"),
            },
        });
        Ok(true)
    }
}
