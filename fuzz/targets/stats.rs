//! Fuzzes the readers of a `--stats` file: the viewer, `plot`, and a job that appends to it.

#![no_main]

use lifeband::{Board, NewBoard, Plot, Size, StatsFile, Step};
use lifeband_fuzz::{OPTIONS, file_with, unless_refused};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file_with(bytes);
    lifeband::fuzzing::plot(&path);
    let plot = Plot::new().log_x(bytes.len() & 1 != 0).log_y(bytes.len() & 2 != 0);
    unless_refused(plot.save(&path, "/dev/null", &OPTIONS));

    let mut board = Board::in_memory(&NewBoard::new(Size::new(8, 8)), &OPTIONS).unwrap();
    board.step(3).unwrap();
    if unless_refused(board.step_with(Step::to(5).stats_file(StatsFile::new(&path)))).is_some() {
        // The board has recorded nothing, so none of the file's rows can be its own.
        assert_eq!(std::fs::read(&path).unwrap(), b"generation,population\n3,0\n4,0\n5,0\n");
    }
    // The job keeps a file that is not its own under this name. Such files would fill the folder.
    let _ = std::fs::remove_file(path.with_extension("old1"));
});
