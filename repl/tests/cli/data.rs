use serde_json::{Value, json};

use crate::folder::{Folder, Outcome};

const PRODUCTS: &str = "frame product ; slots name, unit_price, code ; default stock is 5 .";
const CLEAN: &str = "name,unit_price,code,stock\ncafé,12.5,007,\n\"tea, green\",1234,A1,2\n";

fn products() -> Value {
    json!([
        {"name": "café", "unit_price": 12.5, "code": "007", "stock": 5},
        {"name": "tea, green", "unit_price": 1234, "code": "A1", "stock": 2},
    ])
}

/// Loads a file as products, and dumps them as JSON.
fn load(name: &str, content: impl AsRef<[u8]>) -> Outcome {
    let folder = Folder::with(PRODUCTS);
    let mut outcome =
        folder.write(name, content).run(&format!("run main.ksl --load product={name} --dump product=out.json"));
    if outcome.status == Some(0) {
        outcome.output = folder.read("out.json");
    }
    outcome
}

#[track_caller]
fn rows(name: &str, content: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&load(name, content).ok()).unwrap()
}

#[track_caller]
fn column(separator: char, cells: &[&str]) -> Value {
    let lines: String = cells.iter().map(|cell| format!("x{separator}{cell}\n")).collect();
    let rows = rows("data.csv", format!("name{separator}code\n{lines}"));
    rows.as_array().unwrap().iter().map(|row| row["code"].clone()).collect()
}

#[test]
fn a_table_as_people_save_it_gives_the_same_rows_as_a_clean_one() {
    let semicolons = "name;unit_price;code;stock\ncafé;12,5;007;\ntea, green;1234;A1;2\n";
    let titled = |table: &str| format!("Price list, spring\n\n{table}");
    for text in [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.trim_end().into(),
        CLEAN.replace("name,unit_price,code,stock", " NAME ,Unit Price,\"Code\",Stock"),
        CLEAN.replace("unit_price", "UnitPrice"),
        CLEAN.replace(",1", ", 1"),
        format!("\u{feff}{CLEAN}"),
        format!("Price list,,,\n{CLEAN}"),
        titled(CLEAN),
        semicolons.into(),
        semicolons.replace("12,5", "12.5"),
        semicolons.replace(';', "\t"),
        semicolons.replace(';', "|").replace("12,5", "12.5"),
        titled(semicolons),
        format!("sep=;\n{semicolons}"),
    ] {
        assert_eq!(rows("data.csv", &text), products(), "{text}");
    }
}

#[test]
fn a_table_reads_the_same_in_every_encoding() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), encoding_rs::WINDOWS_1252.encode(CLEAN).0.to_vec()]
    {
        assert_eq!(rows("data.csv", bytes), products());
    }
}

#[test]
fn json_in_its_usual_shapes_gives_the_same_rows() {
    let first = r#"{"Name": "café", "unitPrice": 12.5, "code": "007", "stock": null}"#;
    let second = r#"{"stock": 2, "name": "tea, green", "unit_price": 1234, "code": "A1"}"#;
    for (name, text) in [
        ("data.json", format!("[{first},\n{second}]")),
        ("data.json", format!(r#"{{"count": 2, "results": [{first}, {second}]}}"#)),
        ("data.jsonl", format!("{first}\r\n\r\n{second}\r\n")),
        ("data.txt", format!("\u{feff}[{first}, {second}]")),
    ] {
        assert_eq!(rows(name, &text), products(), "{text}");
    }
}

#[test]
fn text_that_only_looks_like_a_number_stays_as_typed() {
    let codes = ["007", "+4930123", "12E3", "1.2.3", "0x1F", "NaN", "inf", "12345678901234567890", "1.", "1-2", "00.5"];
    assert_eq!(column(',', &codes), json!(codes));
    assert_eq!(column(',', &["\"1,5\"", "'tis", "'quoted'", "[draft]"]), json!(["1,5", "'tis", "'quoted'", "[draft]"]));
    assert_eq!(rows("data.json", r#"[{"code": 123456789012345678901}]"#)[0]["code"], "123456789012345678901");
}

#[test]
fn a_cell_owes_nothing_to_the_one_above_it() {
    let cells = ["'5'", "5", "5", "tea", "tea", "", "6", "TRUE", "6"];
    assert_eq!(column(',', &cells), json!(["5", 5, 5, "tea", "tea", null, 6, "true", 6]));
}

#[test]
fn truth_values_survive_a_spreadsheet() {
    assert_eq!(column(',', &["TRUE", "False", "true", "TRUEST"]), json!(["true", "false", "true", "TRUEST"]));
}

#[test]
fn numbers_read_as_spreadsheets_write_them() {
    let cells = ["-3", "0", ".5", "1.5E+3", "1e-7", "−2", "\"1,234.50\"", "1\u{a0}234"];
    assert_eq!(column(',', &cells), json!([-3, 0, 0.5, 1500.0, 1e-7, -2, 1234.5, 1234]));
    assert_eq!(column(';', &["1,5", "-0,25", "1.234,5", "1,234", "7"]), json!([1.5, -0.25, 1234.5, 1.234, 7]));
}

#[test]
fn what_is_ragged_or_ambiguous_is_refused_with_its_row_and_cause() {
    for (text, place, cause) in [
        ("name,code\na,1\n\nb\n", "data.csv:4:1", "row 4 has 1 cell, but the header (row 1) has 2"),
        ("name,code\r\n\"a\r\nb\",1\r\nc,2,3\r\n", "data.csv:4:1", "row 3 has 3 cells"),
        ("name,,code\na,b,c\n", "data.csv:2:1", "column 2"),
        ("name,code,Code\na,1,2\n", "data.csv:1:1", "two columns for `code`"),
        ("name,code\na,\"1\nb,2\n", "data.csv:2:1", "never closed"),
        ("name,code\na,900\nb,(12.5)\n", "data.csv:3:1", "may be a negative number"),
        ("1,2\n3,4\n", "data.csv:1:1", "where the header should be"),
        ("name;code\na;1.5\nb;2,5\n", "data.csv:3:1", "`2,5` in column `code` is ambiguous"),
        ("name;code;stock\na;1,5;1.234\n", "data.csv:2:1", "`1.234` in column `stock` is ambiguous"),
        ("name\tcode\na\t1,234\n", "data.csv:2:1", "`1,234` in column `code` is ambiguous"),
        ("name,code\na,900\nb,\"1,234\"\n", "data.csv:3:1", "`1,234` in column `code` is ambiguous"),
    ] {
        load("data.csv", text).ends(2, &[place, cause]);
    }
    load("data.json", "[{\"name\": \"a\"},\n{\"name\" 1}]").ends(2, &["data.json:2:9", "not valid JSON"]);
    load("data.json", r#"[{"name": "a", "Name": "b"}]"#).ends(2, &["given twice"]);
    load("data.jsonl", "{\"name\": \"a\"}\n3\n").ends(2, &["row 2 is not an object"]);
}

#[test]
fn a_table_with_a_fault_sets_off_no_launch() {
    let folder = Folder::with("frame item ; slots id, size . launch greet when I is a new item then echo(I) .");
    let outcome = folder.write("items.csv", "id,size\n1,2\n3\n").run("run main.ksl --load item=items.csv");
    assert_eq!(outcome.ends(2, &["row 3"]).output, "");
}

#[test]
fn a_column_that_the_frame_does_not_declare_is_a_slot_even_below_a_title() {
    let folder =
        Folder::with("frame item ; slots id . rule show if I is an item then echo(I, I's id, I's shelf_life) .");
    folder.write("items.csv", "Stock,March\nID,Shelf Life\n4,30\n");
    assert_eq!(folder.run("run main.ksl --load item=items.csv").ok(), "item#1 4 30\n");
}

#[test]
fn rows_for_a_name_that_is_no_frame_are_facts_with_the_columns_in_order() {
    let folder = Folder::with("frame station . rule show if edge(A, B) then echo(A, B) .");
    folder.write("edges.csv", "to,from\na,b\nb,2\na,b\n").write("edges.json", r#"[["a", "b"], ["b", 2]]"#);
    folder.write("edges.jsonl", "{\"to\": \"a\", \"from\": \"b\"}\n{\"from\": 2, \"to\": \"b\"}\n");
    for file in ["edges.csv", "edges.json", "edges.jsonl"] {
        assert_eq!(folder.run(&format!("run main.ksl --load edge={file}")).ok(), "a b\nb 2\n");
    }
    folder.write("gap.csv", "to,from\na,\n").run("run main.ksl --load edge=gap.csv").ends(2, &["row 2 has no `from`"]);
    folder.write("wide.csv", "to,from,km\na,b,1\n").run("run main.ksl --load edge=wide.csv").ends(2, &["3 columns"]);
    folder.run("run main.ksl --load stations=edges.csv").ends(2, &["did you mean `station`?"]);
}

#[test]
fn a_table_can_come_from_standard_input_and_go_to_standard_output() {
    let table = Folder::with(PRODUCTS).pipe("run main.ksl --load product=- --dump product=-", CLEAN).ok();
    assert_eq!(table, CLEAN.replace("007,", "007,5"));
}

#[test]
fn a_dumped_table_loads_back_unchanged_and_holds_no_formula() {
    let values = r#"['=1+1', '+1', '-x', '@a', ' =b', 'x;=c', '''=d''', '12', '1.5', '1,5', '', 'a ', 'say "hi"', '''tis',
        '[1]', -3, 2.0, 0.1 + 0.2, 2.0 to the power of 80, 1.234, nothing, [a, [1, '2']], at(1, b), 'two
        lines', 'a|b|c', 'TRUE', '(5)', café]"#;
    let folder = Folder::with(&format!(
        "frame cell ; slots value, spare . synonym values {values} .
         action fill ; do for every values includes V do _ is a new cell whose value is V and remember that pair(V, V) end for .
         action compare ; do check that the list of C's value for [ C is a cell ] is values
           and check that the list of V for [ pair(V, V) ] is values ."
    ));
    for ending in ["csv", "tsv", "json", "jsonl"] {
        let files = |option| format!("{option} cell=cells.{ending} {option} pair=pairs.{ending}");
        folder.run(&format!("run main.ksl --do fill {}", files("--dump"))).ok();
        let first = folder.read(&format!("cells.{ending}"));
        folder.run(&format!("run main.ksl --do compare {} {}", files("--load"), files("--dump"))).ok();
        assert_eq!(folder.read(&format!("cells.{ending}")), first);
    }
    let cells =
        csv::Reader::from_path(folder.path("cells.csv")).unwrap().into_records().map(|row| row.unwrap()[0].to_string());
    assert_eq!(cells.filter(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])).collect::<Vec<_>>(), ["-3"]);
}

#[test]
fn names_subframes_and_references_survive_a_dump() {
    let folder = Folder::with(
        "frame person ; slots friend, age . frame child is a kind of person . instance ann is a person ; age is 1 .
         action fill ; do Gone is a new person and destroy Gone and A is a new person and B is a new child whose age is 7
           and A's friend becomes B and ann's friend becomes A and ann's age becomes 40 .
         action show ; do echo(ann's age, ann's friend's friend's age, the number of [ _ is a child ], the number of [ _ is a person ]) .",
    );
    assert_eq!(folder.run("run main.ksl --do 'fill and show' --dump person=people.csv").ok(), "40 7 1 3\n");
    assert_eq!(folder.run("run main.ksl --load person=people.csv --do show").ok(), "40 7 1 3\n");
}

#[test]
fn the_whole_blackboard_is_dumped_as_json() {
    let folder = Folder::with(
        "frame global ; default day is 1 . frame glass ; slots owner ; default volume is 3 .
         instance tall is a glass . near(tall, [1, 2]) . do _ is a new glass whose owner is ann .",
    );
    let dumped: Value = serde_json::from_str(&folder.run("run main.ksl --dump -").ok()).unwrap();
    let instances = json!([
        {"name": "tall", "frame": "glass", "slots": {"volume": 3}},
        {"name": "glass#1", "frame": "glass", "slots": {"owner": "ann", "volume": 3}},
    ]);
    let facts = json!([{"name": "near", "arguments": ["tall", [1, 2]]}]);
    assert_eq!(dumped, json!({"globals": {"day": 1}, "instances": instances, "facts": facts}));
}

#[test]
fn a_run_that_fails_leaves_the_old_dump_alone() {
    let folder = Folder::with(PRODUCTS);
    folder.write("out.csv", "old").run("run main.ksl --do 'echo(1 / 0)' --dump product=out.csv").ends(1, &[]);
    folder.run("run main.ksl --dump prodcut=out.csv").ends(2, &["did you mean `product`?"]);
    folder.run("run main.ksl --dump out.csv").ends(2, &["NAME=out.csv"]);
    assert_eq!((folder.read("out.csv"), folder.names().len()), ("old".into(), 2));
}

#[test]
fn a_frame_whose_name_is_also_written_as_a_term_keeps_its_header() {
    let folder = Folder::with("frame item ; slots id . do for every I is an item do echo(item(I's id)) end for .");
    folder.write("items.csv", "Stock list,\nId,size\n7,8\n");
    assert_eq!(folder.run("run main.ksl --load item=items.csv").ok(), "item(7)\n");
}

#[test]
fn integers_are_read_up_to_their_limits() {
    let folder = Folder::with("do for every n(N) do echo(N, type_of(N)) end for .");
    let (least, most) = (i64::MIN, i64::MAX);
    folder.write("n.csv", format!("n\n{least}\n{most}\n9223372036854775808\n99999999999999999999\n-0\n-\n"));
    let names = "9223372036854775808 name\n99999999999999999999 name\n-0 name\n- name\n";
    assert_eq!(folder.run("run main.ksl --load n=n.csv").ok(), format!("{least} number\n{most} number\n{names}"));
}
