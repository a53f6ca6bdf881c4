//! The summary of a run: a bar for each figure, in the terminal and as SVG.

use std::path::Path;

use anyhow::Result;
use svg::node::element::{Rectangle, Text};
use svg::{Document, Node};

/// Ours over the peer's, so that less is better.
pub(super) struct Figure {
    pub(super) group: &'static str,
    pub(super) name: String,
    pub(super) ratio: f64,
    pub(super) goal: Option<f64>,
}

impl Figure {
    fn misses_its_goal(&self) -> bool {
        self.goal.is_some_and(|goal| self.ratio > goal)
    }
}

/// The highest ratio that a bar has room for.
const LONGEST_BAR: f64 = 1.5;

fn groups(figures: &[Figure]) -> impl Iterator<Item = &[Figure]> {
    figures.chunk_by(|one, other| one.group == other.group)
}

pub(super) fn print(figures: &[Figure]) {
    for group in groups(figures) {
        println!("{}", group[0].group);
        for figure @ Figure { name, ratio, goal, .. } in group {
            let bar = "#".repeat((ratio.min(LONGEST_BAR) * 30.0).ceil() as usize);
            let verdict = if figure.misses_its_goal() { "misses" } else { "meets" };
            let goal = goal.map(|goal| format!("{verdict} {goal:.3}")).unwrap_or_default();
            println!("  {name:26}{ratio:6.3} {bar:46}{goal}");
        }
    }
}

pub(super) fn draw(figures: &[Figure], path: &Path) -> Result<()> {
    const ROW: usize = 20;
    const WIDTH: usize = 740;
    let x = |ratio: f64| 200 + (ratio.min(LONGEST_BAR) * 320.0) as usize;
    let text = |text: &str, x: usize, y: usize| Text::new(text).set("x", x).set("y", y + 12);
    let area = |[x, y, width, height]: [usize; 4], color: &str| {
        let place = Rectangle::new().set("x", x).set("y", y);
        place.set("width", width).set("height", height).set("fill", color)
    };
    let height = ROW * (figures.len() + 2 * groups(figures).count() + 2);
    let mut chart = Document::new().set("width", WIDTH).set("height", height);
    chart.assign("style", "font: 13px sans-serif");
    chart.append(area([0, 0, WIDTH, height], "white"));
    let mut y = ROW / 2;
    for group in groups(figures) {
        chart.append(text(group[0].group, 10, y).set("font-weight", "bold"));
        for figure in group {
            y += ROW;
            let bar = |ratio, color| area([x(0.0), y, x(ratio) - x(0.0), 14], color);
            chart.append(text(&figure.name, 20, y));
            chart.append(bar(1.0, "gainsboro"));
            let color = if figure.misses_its_goal() { "chocolate" } else { "steelblue" };
            chart.append(bar(figure.ratio, color));
            if let Some(goal) = figure.goal {
                chart.append(area([x(goal) - 1, y - 2, 2, 18], "black"));
            }
            chart.append(text(&format!("{:.3}", figure.ratio), x(LONGEST_BAR) + 10, y));
        }
        y += 2 * ROW;
    }
    chart.append(text("Shorter is better. Grey is the peer, and a black mark is the goal.", 10, y));
    Ok(svg::save(path, &chart)?)
}
