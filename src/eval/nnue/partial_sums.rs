//! How many products can be added in 16 bits before they are widened.
//!
//! Without VNNI, widening is half of a layer's multiplications. Most networks' weights are small enough to put it off,
//! and these bounds hold for any inputs, so the result is always exact.

use std::ops::Range;

use bytemuck::cast;

use crate::simd::CacheLine;

/// For each pair of weights: the most that it can add to a partial sum, and the most that it can take away.
fn reaches(weights: &CacheLine) -> [i32; 64] {
    let pairs: [[i8; 2]; 32] = cast(*weights);
    let reach = |pair: [i8; 2], sign: i32| pair.iter().map(|&weight| 127 * (sign * i32::from(weight)).max(0)).sum();
    std::array::from_fn(|at| reach(pairs[at % 32], if at < 32 { 1 } else { -1 }))
}

fn fits(reach: i32) -> bool {
    reach <= i16::MAX.into()
}

/// Whether any four of these lines of weights can share a partial sum.
pub(super) fn any_four_fit<'a>(lines: impl Iterator<Item = &'a CacheLine>) -> bool {
    let mut greatest = [[0; 4]; 64];
    for line in lines {
        for (four, reach) in greatest.iter_mut().zip(reaches(line)).filter(|(four, reach)| *reach > four[0]) {
            four[0] = reach;
            four.sort_unstable();
        }
    }
    greatest.iter().all(|four| fits(four.iter().sum()))
}

/// Cuts a series of steps into runs that can share partial sums. Each step has a line of weights for each sum.
pub(super) fn runs_that_fit<'a>(steps: impl Iterator<Item = impl Iterator<Item = &'a CacheLine>>) -> Vec<Range<usize>> {
    let (mut runs, mut totals) = (Vec::<Range<usize>>::new(), Vec::new());
    for (step, lines) in steps.enumerate() {
        let reaches = Vec::from_iter(lines.flat_map(reaches));
        totals.iter_mut().zip(&reaches).for_each(|(total, reach)| *total += reach);
        match runs.last_mut() {
            Some(run) if totals.iter().copied().all(fits) => run.end += 1,
            _ => {
                runs.push(step..step + 1);
                totals = reaches;
            }
        }
    }
    runs
}
