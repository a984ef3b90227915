//! What was tried, as grids in which each cell has the worst result of its sequences.

use std::collections::HashMap;

use maud::{Markup, html};
use umavez_check::report::outline::Case;

use super::Grade;

pub fn all(cases: &[Case]) -> Markup {
    let (mut alone, mut in_turn) = (Grid::default(), Grid::default());
    for case in cases {
        match &case.steps[..] {
            [] => alone.add("clean", "the whole run", case),
            [only] if only.place.is_empty() => alone.add(&only.name, "the whole run", case),
            [only] => alone.add(&only.name, &only.place, case),
            [first, .., last] => in_turn.add(&first.name, &last.name, case),
        }
    }
    html! {
        section #tried.card.padded.stack {
            h2 { "What was tried" }
            p.row.links.muted {
                @for grade in Grade::ALL { span { (sign(grade, "")) " " (grade.look().0) } }
                span { "An empty cell was not tried. A sequence that fails is not made longer." }
            }
            h3 { "Each step alone, by where it struck" }
            (alone.table(false))
            @if !in_turn.rows.is_empty() {
                h3 { "One step and then another: the first in each row, and the last in each column" }
                (in_turn.table(true))
            }
        }
    }
}

/// Rows and columns are in the order in which they first came.
#[derive(Default)]
struct Grid<'a> {
    rows: Vec<&'a str>,
    columns: Vec<&'a str>,
    cells: HashMap<(&'a str, &'a str), Vec<Grade>>,
}

impl<'a> Grid<'a> {
    fn add(&mut self, row: &'a str, column: &'a str, case: &Case) {
        for (names, name) in [(&mut self.rows, row), (&mut self.columns, column)] {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        self.cells.entry((row, column)).or_default().push(Grade::of(case));
    }

    fn table(&self, is_dense: bool) -> Markup {
        html! {
            div.grid.dense[is_dense] tabindex="0" {
                table {
                    thead { tr { th {} @for column in &self.columns { th scope="col" { span { (column) } } } } }
                    tbody {
                        @for row in &self.rows {
                            tr { th scope="row" { (row) } @for column in &self.columns { td { (self.cell(row, column)) } } }
                        }
                    }
                }
            }
        }
    }

    fn cell(&self, row: &str, column: &str) -> Markup {
        let grades = self.cells.get(&(row, column)).map_or(&[][..], Vec::as_slice);
        let Some(&worst) = grades.iter().max() else { return html! {} };
        let count = grades.iter().filter(|grade| **grade == worst).count();
        sign(worst, &format!("{row}, {column}: {} in {count} of {}", worst.look().0, grades.len()))
    }
}

fn sign(grade: Grade, about: &str) -> Markup {
    let (_, tone, sign) = grade.look();
    html! { span.sign.(tone) title=[Some(about).filter(|about| !about.is_empty())] { (sign) } }
}
