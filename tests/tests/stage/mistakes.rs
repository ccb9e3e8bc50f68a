//! Mistakes in a scene, each reported at its line.

use stagecue_engine::Error;
use stagecue_rules::Stage;

use crate::play::compile;

const HEAD: &str =
    "use bar_room .\ninstance john is an agent . frame my_t is a kind of task ; default resource_list is [head] .\n";

#[track_caller]
fn assert_reported(error: &Error, message: &str) {
    let text = error.to_string();
    assert!(text.starts_with("scene.ksl:3:") && text.contains(message), "{text}");
}

#[test]
fn what_the_text_alone_shows_is_refused_at_load() {
    for (line, message) in [
        ("script(1, time(1), action(jon, sit, [])) .", "no agent `jon`; did you mean `john`?"),
        ("script(1, time(1), action(counter, sit, [])) .", "`counter` is no agent"),
        ("script(1, time(1), action(john, drnk_i, [])) .", "no task or instruction `drnk_i`; did you mean `drink_i`?"),
        ("script(1, time(1), action(john, sit, [gren_chair])) .", "did you mean `green_chair`?"),
        ("script(1, time(1), create(ann, custmer, [])) .", "no frame `custmer`"),
        ("script(1, time(1), create(ann, customer, [attr(place, door_b)])) .", "`door_b`"),
        ("script(1, followup(7), action(john, sit, [])) .", "no script entry 7"),
        ("script(1, soon, action(john, sit, [])) .", "time(Frame), event(Clause) or followup(Number)"),
        ("script(1, time(1), dance(john)) .", "an entry's command is"),
        ("script(1, event clause(jon, posture(sit)), action(john, sit, [])) .", "`jon`"),
        ("frame x_t is a kind of task ; default resource_list is [left_arm] .", "no limb `left_arm`"),
        ("script(1, time(1), create(ann, customer, [attr(color, red)])) .", "no slot `color`; did you mean `colour`?"),
        ("relation my_t(A, T) if send(A, T, cmd1(nod), {attr(glass_a, volmue, 1)}) .", "did you mean `volume`?"),
        ("relation my_t(A, T, _) if send(A, T, cmd1(nod), {}) .", "its arguments must be (Agent, Instance)"),
        ("rule r if the A performs drnk_i using I then done(I) .", "did you mean `drink_i`?"),
        ("script(1, time(1), exec(give_glas(glass_a, john))) .", "did you mean `give_glass`?"),
        ("candidate(john, my_t) .", "candidate(Agent, Source, Goal)"),
        ("script(1, time(1), create(table, customer, [])) .", "`table` is the name of a frame"),
        ("frame x_t is a kind of task ; default category is urgent .", "no category `urgent`"),
        ("frame x_t is a kind of task ; default fork_task is hodl_t .", "did you mean `hold_t`?"),
        (
            "relation my_t(A, T) if send(A, T, cmd2(drnk, r_arm), {}) .",
            "no motion command `drnk`; did you mean `drink`?",
        ),
        ("relation my_t(A, T) if send(A, T, cmd3(drink, r_arm), {}) .", "write `cmd2`"),
        ("relation my_t(A, T) if send(A, T, cmd1(drink), {}) .", "`drink` takes 1"),
        (
            "relation my_t(A, T) if send(A, T, cmd1(nod), {}) and T's state becomes nodding .",
            "no rule for the task state `nodding`",
        ),
        (
            "rule r if the A performs sit_i using I then choose_plan([[wlk_to_i, counter]]) .",
            "did you mean `walk_to_i`?",
        ),
    ] {
        let error = compile(&format!("{HEAD}{line}")).err().unwrap_or_else(|| panic!("accepted: {line}"));
        assert!(matches!(error, Error::Load(_)));
        assert_reported(&error, message);
    }
}

#[test]
fn what_shows_only_in_play_stops_the_scene_at_its_line() {
    let run_my_t = "\nscript(1, time(1), action(john, my_t, [])) .";
    for (line, message) in [
        (
            "relation my_t(A, T) if send(A, T, cmd2(wave, r_arm), {}) .",
            "`my_t` cannot send `cmd2(wave, r_arm)`: the task does not own r_arm",
        ),
        ("relation my_t(A, T) if send(A, T, cmd2(pause, long), {}) .", "`long` should be a number"),
        ("relation my_t(A, T) if send(A, T, cmd2(concat(no, dd), 1), {}) .", "no motion command `nodd`"),
        (
            "frame x_t is a kind of task . relation x_t(A, T) if T's state becomes concat(lo, st) . script(2, time(0), action(john, x_t, [])) .",
            "from the state `lost`",
        ),
        ("script(2, time(0), exec(zigzag(1))) .", "no action, relation or fact `zigzag`"),
        ("script(2, time(0), exec(give_glass(john))) .", "`give_glass` takes 2 arguments, but was given 1"),
        ("script(2, event zigzags(john), action(john, sit, [])) .", "no action, relation or fact `zigzags`"),
        ("relation my_t(A, T) if send(A, T, cmd2(pause, 1), {exec(zigzag(A))}) .", "`zigzag`"),
        ("instance stray is a glass ; x is 30 and z is 30 .", "stray cannot be placed"),
        ("instance speck is a table ; radius is 0 .", "speck cannot be placed"),
        (
            "ruleset spin_i contains spin . rule spin if the A performs spin_i using I then choose_plan([straight_up_i, spin_i]) . script(2, time(0), action(john, spin, [])) .",
            "`spin`",
        ),
    ] {
        let procedure =
            if line.contains("relation my_t") { "" } else { "\nrelation my_t(_, T) if T's state becomes end ." };
        let mut session = compile(&format!("{HEAD}{line}{procedure}{run_my_t}")).unwrap().session().unwrap();
        let error = Stage::play(&mut session, 5).err().unwrap_or_else(|| panic!("played: {line}"));
        assert_reported(&error, message);
    }
}

#[test]
fn what_cannot_be_carried_out_fails_with_a_reason_and_the_scene_plays_on() {
    for (action, reason) in [
        ("sit, [counter]", "counter is not a chair"),
        ("drink, []", "there is no glass to drink from"),
        ("put, []", "there is nothing in the hand to put down"),
        ("pick_up, [table_a]", "there is nothing there to pick up"),
        ("meet, [john]", "there is nobody to meet"),
        ("call, [counter]", "there is nobody to call"),
        ("walk_to, []", "there is no such place"),
        ("cheer, []", "there is no glass in hand"),
        ("order, []", "there is no barman"),
    ] {
        let script = format!(
            "script(1, time(1), action(john, {action})), script(2, followup(1), action(john, look_around, [])) ."
        );
        let play = crate::play::Play::new(&format!("{HEAD}{script}")).to(3);
        assert_eq!((play.noted(&format!("fails: {reason}")), play.starts("look_t")), (1, vec![1]), "{action}");
    }
}

#[test]
fn an_agent_that_a_rulesets_option_creates_is_known() {
    let scene = "rule idle if now < 0 then nl .
        ruleset opening contains idle ; initiate by doing _ is a new agent called zoe .
        script(1, time(1), action(zoe, nod, [])) .";
    assert!(compile(&format!("{HEAD}{scene}")).is_ok());
    assert!(compile(&format!("{HEAD}{}", scene.replace("called zoe", "called yan"))).is_err());
}
