//! The terminal console. Keys become actions, actions change the state, and the state is drawn.
//! Every request runs on another thread, so nothing blocks drawing.

mod actions;
mod app;
mod backend;
mod draw;
mod filters;
mod form;
mod input;
mod keys;
mod loading;
mod rows;
mod tabs;
mod terminal;

use std::io::IsTerminal;
use std::sync::{Arc, mpsc};

use self::app::App;
use self::backend::{Backend, Event};
use self::terminal::Screen;
use crate::client::{Access, Client};
use crate::engine::Clock;
use crate::error::{Error, Result};
use crate::models::{Models, Precision};
use crate::settings::{Home, Settings};

pub fn run(home: Home, clock: Clock, access: Access) -> Result<()> {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return Err(Error::usage("the console needs a terminal")
            .hint("use `dormouse review list`, or see `dormouse --help`"));
    }
    let zone = Settings::load(&home)?.zone;
    let (sender, events) = mpsc::channel();
    let notices = sender.clone();
    let on_download = move |model: &str, done: u64, total: u64| {
        let notice = format!("Downloading {model}: {}%", 100 * done / total);
        let _ = notices.send(Event::update(move |app| app.say(notice)));
    };
    let client = Client::new(
        home,
        Arc::new(Models::new(Box::new(on_download), Precision::fastest())),
        clock,
    )
    .with(access)?
    .after_withdrawal(crate::files::export::refresh_after_withdrawal)
    .long_lived();
    let mut app = App::new(Backend::start(client, sender.clone()), zone);
    let mut screen = Screen::open(sender)?;
    app.reload();

    let shown = (|| -> Result<()> {
        while !app.is_done {
            screen.draw(&mut app)?;
            for event in [events.recv()?].into_iter().chain(events.try_iter()) {
                match event {
                    Event::Update(update) => update(&mut app),
                    Event::Input(inputs) => {
                        inputs.into_iter().for_each(|input| app.input(input));
                        screen.edit_if_asked(&mut app)?;
                        screen.read_on();
                    }
                }
            }
            app.load_preview();
        }
        Ok(())
    })();
    drop(screen);
    app.backend.finish();
    shown
}
