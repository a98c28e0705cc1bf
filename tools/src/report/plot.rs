//! The geometry of a line chart. The template draws it.

use serde::Serialize;

/// The plotting area, in the units of the template's view box.
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 200.0;
/// More points than this would not show.
const MOST_POINTS: usize = 400;

/// Whether to plot the `number`th of `count` points, counting from 1. The last always is.
pub fn is_plotted(number: usize, count: usize) -> bool {
    (count - number).is_multiple_of(count.div_ceil(MOST_POINTS))
}

#[derive(Serialize)]
struct Tick {
    at: f64,
    label: String,
}

struct Axis {
    low: f64,
    high: f64,
    /// Where `low` and `high` are drawn.
    ends: [f64; 2],
}

impl Axis {
    fn place(&self, value: f64) -> f64 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        ((self.ends[0] + share * (self.ends[1] - self.ends[0])) * 10.0).round() / 10.0
    }

    fn ticks(&self, least_step: f64) -> Vec<Tick> {
        let rough = ((self.high - self.low) / 6.0).max(least_step);
        let power = 10_f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= rough).unwrap_or(10.0 * power);
        let digits = (-step.log10()).ceil().max(0.0) as usize;
        let values =
            ((self.low / step).ceil() as i64..=(self.high / step).floor() as i64).map(|index| index as f64 * step);
        values.map(|value| Tick { at: self.place(value), label: format!("{value:.digits$}") }).collect()
    }
}

/// A value, and how far its band reaches each way.
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub error: f64,
}

#[derive(Serialize)]
pub struct Plot {
    title: String,
    x_label: &'static str,
    line: String,
    band: String,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    marks: Vec<Tick>,
}

impl Plot {
    /// `marks` are labelled levels.
    pub fn new(title: String, x_label: &'static str, points: &[Point], marks: &[(&str, f64)]) -> Self {
        // The first intervals are so wide that they would flatten the rest.
        let settled =
            points.iter().skip(if points.iter().any(|point| point.error > 0.0) { points.len() / 8 } else { 0 });
        let levels = settled.flat_map(|point| [point.y - point.error, point.y + point.error]);
        let levels = levels.chain(marks.iter().map(|mark| mark.1));
        let (low, high) = levels.fold((f64::MAX, f64::MIN), |(low, high), level| (low.min(level), high.max(level)));
        let room = if high > low { (high - low) / 12.0 } else { 1.0 };
        let x = Axis { low: 0.0, high: points.last().map_or(1.0, |point| point.x.max(1.0)), ends: [0.0, WIDTH] };
        let y = Axis { low: low - room, high: high + room, ends: [HEIGHT, 0.0] };
        let place =
            |point: &Point, side: f64| format!("{},{} ", x.place(point.x), y.place(point.y + side * point.error));
        Self {
            title,
            x_label,
            line: points.iter().map(|point| place(point, 0.0)).collect(),
            band: points
                .iter()
                .map(|point| place(point, 1.0))
                .chain(points.iter().rev().map(|point| place(point, -1.0)))
                .collect(),
            x_ticks: x.ticks(1.0),
            y_ticks: y.ticks(0.0),
            marks: marks.iter().map(|&(label, level)| Tick { at: y.place(level), label: label.into() }).collect(),
        }
    }
}
