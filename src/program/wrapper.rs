//! Removes the folders that hold the whole of a program.

use std::collections::BTreeMap;

use memchr::memmem;

use super::paths::{file_of, folder_of};

/// `files` are by path, with `/` between its parts. A Python package that they import by name stays.
pub fn unwrapped<F>(files: BTreeMap<String, F>, bytes: fn(&F) -> &[u8]) -> BTreeMap<String, F> {
    let is_imported = |wrapper: &str| {
        let package = file_of(wrapper.trim_end_matches('/'));
        let forms =
            [format!("from {package}."), format!("from {package} "), format!("import {package}.")];
        let mut scripts = files.iter().filter(|(path, _)| path.ends_with(".py"));
        scripts.any(|(_, file)| {
            forms.iter().any(|form| memmem::find(bytes(file), form.as_bytes()).is_some())
        })
    };
    let mut wrapper = files.keys().next().map_or("", |first| folder_of(first));
    while !wrapper.is_empty()
        && (!files.keys().all(|path| path.starts_with(wrapper)) || is_imported(wrapper))
    {
        wrapper = folder_of(wrapper.trim_end_matches('/'));
    }
    let length = wrapper.len();
    files.into_iter().map(|(path, file)| (path[length..].to_owned(), file)).collect()
}
