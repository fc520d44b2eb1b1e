//! Work on the pieces of a stream in parallel, with results in order and memory bounded.

/// With several pieces for each thread, few threads wait at the end of a wave.
const PIECES_PER_THREAD: usize = 4;
/// More threads than this would only wait for the one that fills and finishes.
const MAX_THREADS: usize = 8;

/// Gives a value cache lines of its own, so that threads which write to neighbouring values do not slow one another.
#[derive(Default)]
#[repr(align(128))]
struct CacheAligned<T>(T);

/// Fills pieces with `next` until it returns `false`, runs `work` on each, and hands them to `finish` in order.
///
/// Pieces are used again, with their buffers. Of several errors, the one for the earliest piece is returned.
///
/// `next` and `finish` stay on the calling thread, so that a caller's reader or writer need not be `Send`. While the
/// other threads work on one wave of pieces, the calling thread finishes the wave before and fills the wave after.
pub(crate) fn in_waves<S: Default + Send, E>(
    mut next: impl FnMut(&mut S) -> Result<bool, E>,
    work: impl Fn(&mut S) + Sync,
    mut finish: impl FnMut(&mut S) -> Result<(), E>,
) -> Result<(), E> {
    let mut filled = Vec::new();
    let mut worked = Vec::<CacheAligned<S>>::new();
    // An error of `next` waits here until the pieces before it are finished.
    let mut has_more = fill_wave(&mut filled, &mut next);
    while !filled.is_empty() {
        rayon::in_place_scope(|scope| {
            if let [only] = &mut filled[..] {
                work(&mut only.0);
            } else {
                for piece in &mut filled {
                    scope.spawn(|_| work(&mut piece.0));
                }
            }
            for piece in &mut worked {
                finish(&mut piece.0)?;
            }
            if let Ok(true) = has_more {
                has_more = fill_wave(&mut worked, &mut next);
            } else {
                worked.clear();
            }
            Ok(())
        })?;
        std::mem::swap(&mut filled, &mut worked);
    }

    for piece in &mut worked {
        finish(&mut piece.0)?;
    }
    has_more?;
    Ok(())
}

/// Leaves only newly filled pieces in `wave`, even after an error. Returns whether more pieces may follow.
fn fill_wave<S: Default, E>(
    wave: &mut Vec<CacheAligned<S>>,
    next: &mut impl FnMut(&mut S) -> Result<bool, E>,
) -> Result<bool, E> {
    let size = PIECES_PER_THREAD * rayon::current_num_threads().min(MAX_THREADS);
    for at in 0..size {
        if at == wave.len() {
            wave.push(CacheAligned::default());
        }
        let outcome = next(&mut wave[at].0);
        if !matches!(outcome, Ok(true)) {
            wave.truncate(at);
            return outcome;
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_finish_in_order_up_to_the_first_error() {
        for (count, bad_next, bad_finish) in [(0, 9, 9), (1, 9, 9), (200, 999, 999), (200, 70, 999), (200, 70, 69)] {
            let mut numbers = 0..count;
            let mut finished = Vec::new();
            let next = |piece: &mut usize| match numbers.next() {
                Some(number) if number == bad_next => Err(number),
                Some(number) => {
                    *piece = number;
                    Ok(true)
                }
                None => Ok(false),
            };
            let finish = |piece: &mut usize| {
                if *piece == 2 * bad_finish {
                    return Err(bad_finish);
                }
                finished.push(*piece / 2);
                Ok(())
            };
            let outcome = in_waves(next, |piece| *piece *= 2, finish);
            let end = count.min(bad_next).min(bad_finish);
            assert_eq!(outcome, if end < count { Err(end) } else { Ok(()) });
            assert_eq!(finished, Vec::from_iter(0..end));
        }
    }
}
