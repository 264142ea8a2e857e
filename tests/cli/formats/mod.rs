//! Reading and writing other programs' files: `convert`, `place` and `info`.
