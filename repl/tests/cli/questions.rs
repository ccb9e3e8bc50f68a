use crate::folder::Folder;

fn asking() -> Folder {
    Folder::with(
        "group colours red, green, sky_blue .
         group sizes 2, 1, 10 .
         question colour Which colour? ; choose one of colours ; because it must match the door .
         question stripes Which stripes? ; choose some of colours .
         question size Which size? ; choose one of sizes .
         question tins How many tins? ; input integer .
         question litres How many litres? ; input number .
         question owner Whose is it? ; input name .",
    )
}

#[test]
fn a_piped_line_is_read_as_the_question_expects() {
    for (question, line, value) in [
        ("colour", "green", "green"),
        ("colour", " Sky Blue\r", "sky_blue"),
        ("colour", "3", "sky_blue"),
        ("size", "1", "1"),
        ("stripes", "red", "red"),
        ("stripes", "sky blue, 1", "[sky_blue, red]"),
        ("stripes", "red and green red", "[red, green]"),
        ("stripes", "nothing", "nothing"),
        ("tins", "-4", "-4"),
        ("litres", "2.50", "2.5"),
        ("owner", "Mary Ann", "Mary Ann"),
    ] {
        let outcome =
            asking().pipe(&format!("run main.ksl --do 'ask {question} and echo({question})'"), &format!("{line}\n"));
        assert_eq!(outcome.ok(), format!("{value}\n"), "{line}");
    }
}

#[test]
fn a_wrong_line_in_a_script_is_an_error_that_says_what_was_wanted() {
    for (question, line, cause) in [
        ("colour", "mauve", "red, green, sky_blue"),
        ("colour", "4", "not one of the choices"),
        ("size", "3", "not one of the choices"),
        ("tins", "1.5", "not a whole number"),
        ("litres", "lots", "not a number"),
        ("owner", "", "empty"),
    ] {
        asking().pipe(&format!("run main.ksl --do 'ask {question}'"), &format!("{line}\nred\n")).ends(1, &[cause]);
    }
}

#[test]
fn why_gives_the_reason_and_the_question_stands() {
    let outcome = asking().pipe("run main.ksl --do 'ask colour and echo(colour)'", "why\nred\n");
    assert_eq!((&*outcome.errors, &*outcome.output), ("Because it must match the door.\n", "red\n"));
}

#[test]
fn running_out_of_input_names_the_option_that_would_help() {
    asking().run("run main.ksl --do 'ask tins'").ends(1, &["--answer tins=VALUE"]);
}

#[test]
fn answers_given_in_advance_are_used_in_turn_and_only_when_asked_for() {
    let directives = "check that tins is unknown and for I from 1 to 3 do ask tins and echo(tins) end for";
    assert_eq!(
        asking().run(&format!("run main.ksl --answer tins=1 --answer tins=2 --do '{directives}'")).ok(),
        "1\n2\n2\n"
    );
}

#[test]
fn a_wrong_answer_given_in_advance_is_refused_before_the_run() {
    asking().run("run main.ksl --answer color=red").ends(2, &["did you mean `colour`?"]);
    asking().run("run main.ksl --answer colour=mauve").ends(2, &["not one of the choices"]);
}
