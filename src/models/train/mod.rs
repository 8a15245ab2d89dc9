//! Trains the two heads from the examples in `models/`, and reports on the part that was held out.

mod examples;
mod fit;

use std::path::Path;

use self::examples::Statement;
use self::fit::{Example, Recipe, fit};
use super::head::Head;
use super::statement::{ANSWERS, Clauses, KINDS};
use super::{Models, Relation, Utterance};
use crate::error::Result;
use crate::text::clauses::Clause;

const MEMBERS: usize = 4;

fn clause_labels(statement: &Statement, clause: &Clause) -> Vec<Option<usize>> {
    let covers = |mark: &&examples::Mark| {
        let shared = mark
            .bytes
            .end
            .min(clause.bytes.end)
            .saturating_sub(mark.bytes.start.max(clause.bytes.start));
        shared > 12 || 2 * shared >= clause.bytes.len().min(mark.bytes.len())
    };
    match statement
        .marks
        .as_ref()
        .map(|marks| marks.iter().find(covers))
    {
        Some(Some(mark)) => {
            vec![
                Some(1),
                KINDS.iter().position(|kind| *kind == mark.kind),
                Some(mark.is_project.into()),
            ]
        }
        None if statement.keep => vec![None; 3],
        _ => vec![Some(0), None, None],
    }
}

fn answers(head: &Head, clauses: &Clauses) -> Result<Vec<Vec<f32>>> {
    head.predict(
        &clauses
            .iter()
            .map(|(_, features)| features.clone())
            .collect::<Vec<_>>(),
        &ANSWERS,
    )
}

fn highest(answers: &[Vec<f32>]) -> f32 {
    answers.iter().map(|answers| answers[1]).fold(0.0, f32::max)
}

/// The messages of `transcripts` are labelled only as a whole. A first head picks their clauses.
pub fn statement_head(
    models: &Models,
    folder: &Path,
    transcripts: Option<&Path>,
) -> Result<String> {
    let mut statements = examples::statements(&folder.join("examples/statements"))?;
    statements.extend(
        transcripts
            .map(examples::transcripts)
            .transpose()?
            .into_iter()
            .flatten(),
    );
    let utterances: Vec<_> = statements
        .iter()
        .map(|one| Utterance {
            text: &one.text,
            is_reply: one.is_reply,
        })
        .collect();
    let features = models.clause_features(&utterances)?;
    let all = || statements.iter().zip(&features);
    let recipe = Recipe {
        answers: &ANSWERS,
        epochs: 10,
        input_dropout: 0.3,
        members: 1,
    };

    let mut training = Vec::new();
    for (statement, clauses) in
        all().filter(|(statement, _)| !statement.held_out && statement.marks.is_some())
    {
        for (clause, features) in clauses {
            training.push(Example {
                features,
                labels: clause_labels(statement, clause),
                weight: 1.0,
            });
        }
    }
    let head = fit(&training, &recipe)?;
    for (statement, clauses) in
        all().filter(|(statement, _)| !statement.held_out && statement.marks.is_none())
    {
        let guesses = answers(&head, clauses)?;
        for ((clause, features), guess) in clauses.iter().zip(&guesses) {
            let mut labels = clause_labels(statement, clause);
            labels[0] = labels[0].or((guess[1] >= highest(&guesses).min(0.8)).then_some(1));
            training.push(Example {
                features,
                labels,
                weight: 1.0,
            });
        }
    }
    let head = fit(
        &training,
        &Recipe {
            members: MEMBERS,
            ..recipe
        },
    )?;
    head.save(&folder.join("statement.safetensors"))?;

    let mut report = String::new();
    for (name, marked) in [("examples", true), ("transcripts", false)] {
        let held_out: Vec<_> = all()
            .filter(|(one, _)| one.held_out && one.marks.is_some() == marked)
            .collect();
        let scores = held_out
            .iter()
            .map(|(one, clauses)| Ok((one.keep, highest(&answers(&head, clauses)?))));
        let scores = scores.collect::<Result<Vec<_>>>()?;
        for threshold in [0.4, 0.6, 0.8].into_iter().filter(|_| !scores.is_empty()) {
            let count = |keep, kept| {
                scores
                    .iter()
                    .filter(|score| score.0 == keep && (score.1 > threshold) == kept)
                    .count() as f32
            };
            let found = count(true, true);
            let junk = count(false, true);
            let missed = count(true, false);
            let precision = found / (found + junk);
            let f1 = 2.0 * found / (2.0 * found + junk + missed);
            report += &format!(
                "{} held-out {name}, above {threshold}: precision {precision:.3}, F1 {f1:.3}\n",
                scores.len()
            );
        }
    }
    Ok(report)
}

pub fn relation_head(models: &Models, folder: &Path) -> Result<String> {
    let pairs = examples::pairs(&folder.join("examples/pairs"))?;
    let texts: Vec<_> = pairs
        .iter()
        .map(|pair| (pair.old.as_str(), pair.new.as_str()))
        .collect();
    let forwards = models.pair_features(&texts)?;
    let turned = |row: &Vec<f32>| [&row[row.len() / 2..], &row[..row.len() / 2]].concat();
    let backwards: Vec<_> = forwards.iter().map(turned).collect();

    let mut training = Vec::new();
    for (place, pair) in pairs.iter().enumerate().filter(|(_, pair)| !pair.held_out) {
        let labels = vec![Some(pair.relation as usize)];
        // The other two relations hold both ways round, which doubles their examples.
        if pair.relation == Relation::Replaces {
            training.push(Example {
                features: &forwards[place],
                labels,
                weight: 2.0,
            });
        } else {
            let ways = [&forwards[place], &backwards[place]];
            training.extend(ways.map(|features| Example {
                features,
                labels: labels.clone(),
                weight: 1.0,
            }));
        }
    }
    let head = fit(
        &training,
        &Recipe {
            answers: &[3],
            epochs: 12,
            input_dropout: 0.3,
            members: MEMBERS,
        },
    )?;
    head.save(&folder.join("relation.safetensors"))?;

    let guesses = head.predict(&forwards, &[3])?;
    let outcomes = (0..pairs.len()).filter(|&place| pairs[place].held_out);
    let outcomes: Vec<_> = outcomes
        .map(|place| {
            (
                pairs[place].relation,
                Relation::decide(&guesses[place], texts[place]).0,
            )
        })
        .collect();
    let wrongly = |said| {
        outcomes
            .iter()
            .filter(|(truth, guess)| *guess == said && truth != guess)
            .count()
    };
    let right = outcomes
        .iter()
        .filter(|(truth, guess)| truth == guess)
        .count();
    Ok(format!(
        "{} held-out pairs: accuracy {:.3}, {} wrong merges, {} wrong replacements\n",
        outcomes.len(),
        right as f32 / outcomes.len() as f32,
        wrongly(Relation::Same),
        wrongly(Relation::Replaces)
    ))
}
