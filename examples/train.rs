//! Retrains the heads in `models/`. The binary has them built in, so rebuild it afterwards.

use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use dormouse::error::Result;
use dormouse::models::{Models, train};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Head {
    Statement,
    Relation,
}

#[derive(Parser)]
struct Arguments {
    /// Train this head alone
    only: Option<Head>,
    /// A folder of further transcripts whose user lines carry `keep`
    #[arg(long)]
    transcripts: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { only, transcripts } = Arguments::parse();
    let models = Models::default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    if only != Some(Head::Relation) {
        print!(
            "{}",
            train::statement_head(&models, &folder, transcripts.as_deref())?
        );
    }
    if only != Some(Head::Statement) {
        print!("{}", train::relation_head(&models, &folder)?);
    }
    Ok(())
}
