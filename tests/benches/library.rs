//! The cost of the library's own calls, and of each workload in `bench/` through them. The workloads need `python3`.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use serde::{Deserialize, Serialize};
use stagecue_engine::{Program, Session, Source, Value};

const PRICING: &str = "
    frame customer ; default tier is plain .
    frame order ; slots buyer, total ; default discount is 0 .
    frame line ; slots sale, price, quantity .
    rule add_up if O is an order and Sum is the sum of (L's price * L's quantity) for [ L is a line whose sale is O ]
      then O's total becomes Sum .
    rule loyal if O is an order whose total > 100 and O's buyer's tier is gold then O's discount becomes 10 .
    rule small if O is an order whose total =< 100 then O's discount becomes 0 .";

/// An order of three lines, priced; and one of its lines.
fn decide(session: &mut Session) -> (Value, Value) {
    let buyer = session.create("customer", None, &[("tier", "gold".into())]).unwrap();
    let order = session.create("order", None, &[("buyer", buyer)]).unwrap();
    let [line, ..] = [20, 30, 40].map(|price| add_line(session, &order, price));
    session.run(None).unwrap();
    assert_eq!(session.get(&order, "discount").unwrap(), 10.into());
    (order, line)
}

fn add_line(session: &mut Session, order: &Value, price: i64) -> Value {
    session.create("line", None, &[("sale", order.clone()), ("price", price.into()), ("quantity", 2.into())]).unwrap()
}

fn calls(criterion: &mut Criterion) {
    let program = Program::compile(PRICING).unwrap();
    criterion.bench_function("compile", |bench| bench.iter(|| Program::compile(black_box(PRICING)).unwrap()));
    criterion.bench_function("new session", |bench| bench.iter(|| program.session().unwrap()));
    criterion.bench_function("whole decision", |bench| bench.iter(|| decide(&mut program.session().unwrap())));

    let busy = || {
        let mut session = program.session().unwrap();
        let orders: Vec<_> = (0..1000).map(|_| decide(&mut session)).collect();
        (session, orders)
    };
    criterion.bench_function("1000 inserts, each with a run", |bench| {
        let insert = |(session, orders): &mut (Session, Vec<(Value, Value)>)| {
            for (order, _) in orders {
                add_line(session, order, 5);
                session.run(None).unwrap();
            }
        };
        bench.iter_batched_ref(busy, insert, BatchSize::LargeInput);
    });
    let ((mut session, orders), mut turn) = (busy(), 0);
    criterion.bench_function("update and run", |bench| {
        bench.iter(|| {
            turn += 1;
            session.set(&orders[turn % orders.len()].1, "quantity", turn % 7).unwrap();
            session.run(None).unwrap()
        });
    });
}

#[derive(Serialize, Deserialize)]
struct Line {
    sale: Value,
    price: usize,
    quantity: usize,
}

fn structs(criterion: &mut Criterion) {
    let program = Program::compile(PRICING).unwrap();
    let mut session = program.session().unwrap();
    let orders: Vec<_> = (0..1000).map(|_| decide(&mut session)).collect();
    let line = |turn: usize| Line { sale: orders[turn % orders.len()].0.clone(), price: 5, quantity: turn % 7 };
    criterion.bench_function("1000 struct inserts, each with a run", |bench| {
        let insert = |session: &mut Session| {
            for turn in 0..1000 {
                session.insert("line", &line(turn)).unwrap();
                session.run(None).unwrap();
            }
        };
        bench.iter_batched_ref(|| session.clone(), insert, BatchSize::LargeInput);
    });
    let mut turn = 0;
    criterion.bench_function("struct update and run", |bench| {
        bench.iter(|| {
            turn += 1;
            session.update(&orders[turn % orders.len()].1, &line(turn)).unwrap();
            session.run(None).unwrap()
        });
    });
    criterion.bench_function("struct read", |bench| bench.iter(|| session.read::<Line>(&orders[500].1).unwrap()));
    let (lines, order) = (program.prepare("L is a line whose sale is O", &["O"]).unwrap(), [orders[500].0.clone()]);
    criterion.bench_function("prepared query of 3 structs", |bench| {
        bench.iter(|| assert_eq!(session.select::<Line>(&lines, &order).unwrap().len(), 3));
    });
}

struct Table {
    name: String,
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Table {
    /// Reads `N-NAME.csv`, whose cells are whole numbers and bare names.
    fn read(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_suffix(".csv")?.split_once('-')?.1.into();
        let text = fs::read_to_string(path).unwrap();
        let mut lines = text.lines().map(|line| line.split(','));
        let cell = |cell: &str| cell.parse::<i64>().map_or_else(|_| cell.into(), Value::from);
        let columns = lines.next()?.map(String::from).collect();
        Some(Self { name, columns, rows: lines.map(|cells| cells.map(cell).collect()).collect() })
    }

    fn columns(&self) -> Vec<&str> {
        self.columns.iter().map(String::as_str).collect()
    }
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

fn load_and_run(program: &Program, tables: &[Table]) -> String {
    let mut session = program.session().unwrap();
    for table in tables {
        let mut loader = session.loader(&table.name, &table.columns()).unwrap();
        table.rows.iter().for_each(|row| loader.add(row).unwrap());
    }
    session.run_main().unwrap();
    session.take_output()
}

fn workloads(criterion: &mut Criterion) {
    for (suite, scale) in [("core", "0.1"), ("core", "1"), ("shapes", "0.1")] {
        let title = format!("{suite} at {scale}");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&title);
        let options = ["--suite", suite, "--scale", scale, "--seed", "1"];
        assert!(Command::new("python3").arg("bench/inputs.py").arg(&folder).args(options).status().unwrap().success());

        let mut group = criterion.benchmark_group(title);
        group.sample_size(10);
        for workload in sorted_entries(&folder) {
            let tables: Vec<_> = sorted_entries(&workload).iter().filter_map(|path| Table::read(path)).collect();
            let rules = Source::new("rules.ksl", fs::read_to_string(workload.join("rules.ksl")).unwrap());
            let builder = Program::builder().source(rules);
            let builder = tables.iter().fold(builder, |builder, table| builder.supplies(&table.name, &table.columns()));
            let program = builder.compile().unwrap();
            let name = workload.file_name().unwrap().to_string_lossy();
            group.bench_function(name, |bench| bench.iter(|| load_and_run(&program, &tables)));
        }
    }
}

criterion_group!(benches, calls, structs, workloads);
criterion_main!(benches);
