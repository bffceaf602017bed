//! Gives a problem of a set its own part of a folder, as `minos grade` does.

use crate::class::intake::{Claims, not_sent};
use crate::problem::Member;
use crate::program::{Builder, Outline, Source};

/// A folder that holds just one program, such as a tool's, is for every problem. The error says
/// that nothing in the folder is for this one.
pub fn own_part(
    source: &Source,
    member: &Member,
    claims: &Claims,
    builder: &Builder,
) -> Result<Source, String> {
    let files = match source {
        // Whatever keeps it from being read is said when it is built.
        Source::Path { path, .. } if path.is_dir() => builder.read_folder(path).ok(),
        _ => None,
    };
    let is_divided =
        |(files, _): &(_, _)| Outline::new(files, &member.problem.languages).programs().len() != 1;
    let Some((files, origin)) = files.filter(is_divided) else { return Ok(source.clone()) };
    match claims.files_for(member, &files) {
        Some(own) if own.len() == files.len() => Ok(source.clone()),
        Some(own) => Ok(source.clone().with_files(own, origin)),
        None => Err(not_sent(member)),
    }
}
