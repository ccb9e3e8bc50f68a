use std::sync::mpsc;
use std::thread;

use stagecue_engine::{Builder, Error, Event, Outcome, Program, Query, Remote, Session, Stop, Value};

use crate::{error, session};

const COUNTER: &str = "frame global ; default n is 0 . rule count if n < 10 then add 1 to n .";

#[test]
fn sessions_move_between_threads_and_the_rest_is_shared() {
    fn shared<T: Send + Sync + 'static>() {}
    let _ = [shared::<Program>, shared::<Builder>, shared::<Query>, shared::<Remote>, shared::<Value>, shared::<Error>];
    let mut session = session(COUNTER);
    session.run_for(None, 4).unwrap();
    let rest = thread::spawn(move || session.run(None).unwrap()).join().unwrap();
    assert_eq!(rest, Outcome { firings: 6, stop: Stop::NoMatch });
}

#[test]
fn a_run_says_why_it_stopped() {
    let stop = |more: &str, ruleset, budget| session(&format!("{COUNTER} {more}")).run_for(ruleset, budget).unwrap();
    assert_eq!(stop("", None, 3), Outcome { firings: 3, stop: Stop::Budget });
    assert_eq!(stop("", None, 10), Outcome { firings: 10, stop: Stop::NoMatch });
    assert_eq!(stop("rule end if n is 2 then halt ; score 1 .", None, 99), Outcome { firings: 3, stop: Stop::Halted });
    let terminated = stop("ruleset some contains count ; terminate when n is 5 .", Some("some"), 99);
    assert_eq!(terminated, Outcome { firings: 5, stop: Stop::Terminated });
}

#[test]
fn another_thread_can_interrupt_an_endless_run() {
    let mut session = session("frame global ; default n is 0 . rule spin if n >= 0 then add 1 to n .");
    session.set_max_firings(0);
    let remote = session.remote();
    let running = thread::spawn(move || (session.run(None), session));
    remote.interrupt();
    let (outcome, mut session) = running.join().unwrap();
    assert!(matches!(outcome, Err(Error::Interrupted)));
    assert_eq!(session.run_for(None, 5).unwrap().firings, 5);
}

#[test]
fn a_fork_goes_its_own_way() {
    let mut original = session(COUNTER);
    original.run_for(None, 4).unwrap();
    let mut fork = original.clone();
    fork.set_global("n", 8).unwrap();
    assert_eq!([fork.run(None).unwrap().firings, original.run(None).unwrap().firings], [2, 6]);
}

#[test]
fn a_saved_session_goes_on_elsewhere_without_firing_again() {
    let rules = "frame guest ; slots name . rule greet if G is a guest then echo(hello, G's name) .";
    let mut first = session(rules);
    let ann = first.create("guest", None, &[("name", "ann".into())]).unwrap();
    first.run(None).unwrap();
    first.create("guest", None, &[("name", "bob".into())]).unwrap();
    let json = serde_json::to_string(&first.save().unwrap()).unwrap();

    let mut second = session(rules);
    second.restore(&serde_json::from_str(&json).unwrap()).unwrap();
    second.run(None).unwrap();
    assert_eq!(second.take_output(), "hello bob\n");
    assert_eq!(second.get(&ann, "name").unwrap(), "ann".into());

    let mut stranger = session(COUNTER);
    assert!(error(stranger.restore(&serde_json::from_str(&json).unwrap())).contains("guest"));
    assert_eq!(stranger.run(None).unwrap().firings, 10);
}

#[test]
fn a_rewind_undoes_firings() {
    let mut session = session(COUNTER);
    session.run_for(None, 4).unwrap();
    let checkpoint = session.checkpoint().unwrap();
    session.run(None).unwrap();
    session.rewind(&checkpoint).unwrap();
    assert_eq!(session.global("n").unwrap(), 4.into());
    assert_eq!(session.run(None).unwrap().firings, 6);
}

#[test]
fn rules_call_functions_sensors_and_procedures() {
    let program = Program::builder()
        .source(
            "rule buy if wanted(X) and twice(X) > 2 then spend(twice(X)) and echo(X, purse()) . wanted(1), wanted(3) .",
        )
        .function("twice", 1, |given| Ok((2 * given[0].to::<i64>()?).into()))
        .sensor("purse", 0, |session, _| Value::of(&session.host::<i64>()))
        .procedure("spend", 1, |session, given| {
            let purse = session.host_mut::<i64>().ok_or(Error::Failed)?;
            *purse -= given[0].to::<i64>()?;
            Ok(())
        });
    let mut session = program.compile().unwrap().session().unwrap();
    session.set_host(10_i64);
    session.run(None).unwrap();
    assert_eq!(session.take_output(), "3 4\n");
    session.remember("wanted", &["lots".into()]).unwrap();
    let refusal = error(session.run(None));
    assert!(
        refusal.starts_with("<text>:1:") && refusal.contains("expected i64, and found the name `lots`"),
        "{refusal}"
    );
}

#[test]
fn a_listener_hears_each_firing_and_its_changes() {
    let (mut session, (sender, heard)) = (session(COUNTER), mpsc::channel());
    session.listen(move |event| sender.send(event.clone()).unwrap());
    session.run_for(None, 1).unwrap();
    let heard: Vec<_> = heard.try_iter().collect();
    let [Event::Fire { rule, .. }, Event::Write { slot, to, .. }, Event::Fired] = &heard[..] else {
        panic!("{heard:?}")
    };
    assert_eq!((&**rule, &**slot, to), ("count", "n", &1.into()));
}

#[test]
fn a_procedure_that_calls_itself_through_the_rules_reaches_a_limit() {
    type Reenter = fn(&mut Session) -> Result<(), Error>;
    let ways: [Reenter; 3] = [|it| it.call("dive", &[]), |it| it.execute("again"), |it| it.run_main()];
    for way in ways {
        let builder = Program::builder().source("action dive ; do again . do again .");
        let mut session = builder.procedure("again", 0, move |it, _| way(it)).compile().unwrap().session().unwrap();
        assert!(error(session.run_main()).contains("limit reached"));
        session.execute("echo(alive)").unwrap();
        assert_eq!(session.take_output(), "alive\n");
    }
}
