//! Work on the pieces of a stream in parallel, with results in order and memory bounded.

/// Enough pieces for each thread that few wait at the end of a wave.
const PIECES_A_THREAD: usize = 4;
/// More threads than this would only wait for the one that fills and finishes.
const MAX_THREADS: usize = 8;

/// Fills pieces with `next` until it says `false`, runs `work` on each, and hands them to `finish` in order. Pieces are
/// used again, with their buffers. The earliest error wins.
///
/// `next` and `finish` stay on the calling thread, so that a caller's reader or writer need not be `Send`. While the
/// other threads work on one wave of pieces, it finishes the wave before and fills the wave after.
pub(crate) fn in_waves<S: Default + Send, E>(
    mut next: impl FnMut(&mut S) -> Result<bool, E>,
    work: impl Fn(&mut S) + Sync,
    mut finish: impl FnMut(&mut S) -> Result<(), E>,
) -> Result<(), E> {
    let size = PIECES_A_THREAD * rayon::current_num_threads().min(MAX_THREADS);
    let mut ending = None;
    let mut fill = |wave: &mut Vec<S>| {
        let mut count = 0;
        while count < size && ending.is_none() {
            if count == wave.len() {
                wave.push(S::default());
            }
            match next(&mut wave[count]) {
                Ok(true) => count += 1,
                outcome => ending = Some(outcome.map(drop)),
            }
        }
        wave.truncate(count);
    };

    let mut filled = Vec::new();
    let mut worked = Vec::new();
    fill(&mut filled);
    while !filled.is_empty() {
        rayon::in_place_scope(|scope| {
            match &mut filled[..] {
                [only] => work(only),
                pieces => pieces.iter_mut().for_each(|piece| scope.spawn(|_| work(piece))),
            }
            worked.iter_mut().try_for_each(&mut finish)?;
            fill(&mut worked);
            Ok(())
        })?;
        std::mem::swap(&mut filled, &mut worked);
    }
    worked.iter_mut().try_for_each(finish)?;
    ending.unwrap_or(Ok(()))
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
                number => Ok(number.map(|number| *piece = number).is_some()),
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
