//! The value of `--commit-every`.

use std::str::FromStr;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct CommitInterval {
    pub duration: Duration,
    text: String,
}

impl FromStr for CommitInterval {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let duration = seconds
            .or_else(|| humantime::parse_duration(text).ok())
            .ok_or("expected a time such as 500ms, 60s, 5m or 2h")?;
        Ok(Self { duration, text: text.into() })
    }
}

impl CommitInterval {
    /// `5M` is five months, though beside `--memory 512M` it is easily typed for minutes.
    pub fn warning(&self) -> Option<String> {
        let mut units = self.text.split(|letter: char| !letter.is_alphabetic());
        units.any(|unit| unit == "M").then(|| {
            format!(
                "--commit-every {}: M means months, so a crash could cost all of the work; \
                 for minutes, write {}",
                self.text,
                self.text.replace('M', "m")
            )
        })
    }
}
