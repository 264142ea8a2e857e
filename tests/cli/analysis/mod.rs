//! `show`, `render`, `diff`, `census` and `completions`.
