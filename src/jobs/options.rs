//! The resources that work may use, the callbacks that it reports to, and how it treats files.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::Progress;
use super::progress::{Callbacks, Listener};
use super::target::check_may_replace_with;
use crate::cells::Size;
use crate::context::{Context, Silent};
use crate::error::Result;
use crate::files::ScratchDir;
use crate::formats::{Format, LiveColour, ReadOptions};

/// The resources, callbacks and file settings for work on boards. The defaults are those of the
/// command line.
///
/// Threads start when they are first needed, and clones share them, so keep one `Options` for many
/// boards. The memory budget is for each piece of work by itself.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// let deadline = Instant::now() + Duration::from_secs(3600);
/// let options = lifeband::Options::default()
///     .memory(512 << 20)
///     .on_warning(|message| eprintln!("{message}"))
///     .cancel_when(move || Instant::now() > deadline);
/// ```
#[derive(Clone, Default)]
pub struct Options {
    memory: Option<u64>,
    threads: Option<usize>,
    scratch_dir: ScratchDir,
    /// Whether an output may replace any file. Only `target` reads this.
    pub(crate) force: bool,
    pub(crate) reading: ReadOptions,
    pub(crate) output_format: Option<Format>,
    callbacks: Callbacks,
    /// The threads and the budget, once they have been needed.
    resources: Arc<OnceLock<Context>>,
}

impl Options {
    /// Sets the memory budget in bytes, which must be at least 16 MiB.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), resources: Arc::default(), ..self }
    }

    /// Sets the most threads to use.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), resources: Arc::default(), ..self }
    }

    /// Sets the folder for nameless temporary files, which can be as large as a board.
    ///
    /// The default is the first of these that can be written to, is not full and is not in memory:
    /// the output's folder, the input's, the system's temporary folder, `/var/tmp` and the working
    /// directory. A folder in memory is the last resort.
    #[must_use]
    pub fn scratch_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { scratch_dir: ScratchDir::at(directory.into()), ..self }
    }

    /// Names the output before an input is opened, so that the copy of a pipe or a pattern file
    /// goes to the output's disk too. A [chosen directory](Self::scratch_dir) takes precedence.
    #[must_use]
    pub fn scratch_beside(self, output: impl AsRef<Path>) -> Self {
        Self { scratch_dir: self.scratch_dir.beside_output(output.as_ref()), ..self }
    }

    /// Sets whether an output may replace any file. An output that is not forced replaces only a
    /// file of the format that is being written, and never a board or an input.
    #[must_use]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Reads inputs as this format, whatever they look like. A board is always read as a board.
    #[must_use]
    pub fn input_format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.reading.format = format.into();
        self
    }

    /// Gives the size of any input that [has no header](Format::is_headerless). Other inputs state
    /// their own size, and ignore this one.
    #[must_use]
    pub fn input_size(mut self, size: impl Into<Option<Size>>) -> Self {
        self.reading.size = size.into();
        self
    }

    /// Returns whether the input `path` needs an [`input_size`](Self::input_size), because its name
    /// or the [input format](Self::input_format) says that it has no header.
    pub fn needs_input_size(&self, path: impl AsRef<Path>) -> bool {
        self.reading.headerless_format(path.as_ref()).is_some()
    }

    /// Chooses the array to take from a `.npz`. A file with several arrays is refused without this.
    #[must_use]
    pub fn array(mut self, name: impl Into<String>) -> Self {
        self.reading.array = Some(name.into());
        self
    }

    /// Says which colour is alive in a PNG, PBM or PGM image. Without this, an image from another
    /// program is refused if the default would make its background alive.
    #[must_use]
    pub fn alive(mut self, colour: impl Into<Option<LiveColour>>) -> Self {
        self.reading.alive = colour.into();
        self
    }

    /// Writes outputs in this format. A name whose extension stands for another is then refused.
    #[must_use]
    pub fn output_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { output_format: format.into(), ..self }
    }

    /// Calls `callback` with each warning, such as that an output's format drops the rule.
    #[must_use]
    pub fn on_warning(mut self, callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.callbacks.warning = Some(Arc::new(callback));
        self
    }

    /// Calls `callback` to report how far long work has come. The callback is called often, from
    /// any thread, and the work waits for it.
    #[must_use]
    pub fn on_progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.callbacks.progress = Some(Arc::new(callback));
        self
    }

    /// Sets a function that says whether to stop. The function is called often, from any thread,
    /// while a board is stepped, settled or looked at. Once it has returned true it should keep
    /// doing so until the work ends, with an error that [is cancelled](crate::Error::is_cancelled).
    ///
    /// Stepping first commits what it has done. So does settling, except that it leaves a board
    /// without a file as it was.
    #[must_use]
    pub fn cancel_when(mut self, should_cancel: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.callbacks.cancel = Some(Arc::new(should_cancel));
        self
    }

    /// Starts the threads now, so that a budget that cannot work is refused before any file is
    /// read.
    pub fn check(&self) -> Result<()> {
        self.context().map(drop)
    }

    /// Creates a nameless file in the [scratch directory](Self::scratch_dir), for the caller's own
    /// use.
    pub fn scratch_file(&self) -> Result<File> {
        let (file, _folder) = self.scratch_dir.create_file()?;
        Ok(file)
    }

    /// Returns these options with the folder of `input` as a possible place for scratch files.
    pub(crate) fn for_input(&self, input: &Path) -> Self {
        Self { scratch_dir: self.scratch_dir.beside_input(input), ..self.clone() }
    }

    /// Returns the context for one piece of work, and starts the threads if they are not running
    /// yet.
    pub(crate) fn context(&self) -> Result<Context> {
        let resources = match self.resources.get() {
            Some(resources) => resources,
            None => {
                let started = Context::new(self.memory, self.threads, Arc::new(Silent))?;
                self.resources.get_or_init(|| started)
            }
        };
        let listener = Arc::new(Listener::new(self.callbacks.clone()));
        Ok(resources.for_job(self.scratch_dir.clone(), listener))
    }

    /// Refuses now, before any long work, an `output` in `format` that may not replace the file of
    /// its name: see [`force`](Self::force). Whatever writes the file checks this again, against
    /// the inputs that it knows of.
    pub fn check_output(&self, output: &Path, format: Format, inputs: &[&Path]) -> Result<()> {
        check_may_replace_with(output, format, inputs, self)
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("memory", &self.memory)
            .field("threads", &self.threads)
            .field("scratch_dir", &self.scratch_dir)
            .field("force", &self.force)
            .field("reading", &self.reading)
            .field("output_format", &self.output_format)
            .finish_non_exhaustive()
    }
}
