//! Decides loan requests on several threads, from one compiled program.
//!
//! `cargo run -p stagecue-engine --example service`

use std::thread;

use serde::{Deserialize, Serialize};
use stagecue_engine::{Error, Program, Query, Stop, Value};

const RULES: &str = "
    frame applicant ; slots income, employed .
    frame loan ; slots applicant, amount, months, payment ; default verdict is approved .

    rule work_out_payment
      if L is a loan whose amount is Amount and whose months is Months
      then L's payment becomes instalment(Amount, Months) .

    rule unaffordable
      if L is a loan and L's payment > L's applicant's income / 3
      then conclude that objection(L, 'the payment is over a third of income') .

    rule no_job
      if L is a loan whose amount > 5000 and L's applicant's employed is false
      then conclude that objection(L, 'a large loan needs a job') .

    rule decline
      if L is a loan and exists [ objection(L, _) ]
      then L's verdict becomes declined .";

/// No one request may hold a thread for long.
const BUDGET: u64 = 1_000;

#[derive(Serialize)]
struct Applicant {
    income: u32,
    employed: bool,
}

#[derive(Serialize)]
struct Request {
    applicant: Applicant,
    amount: u32,
    months: u32,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Verdict {
    Approved,
    Declined,
}

#[derive(Deserialize)]
struct Decision {
    verdict: Verdict,
    payment: f64,
    #[serde(skip)]
    objections: Vec<String>,
}

/// The monthly payment at 6% a year, to the cent.
fn instalment(arguments: &[Value]) -> Result<Value, Error> {
    let (amount, months): (f64, i32) = (arguments[0].to()?, arguments[1].to()?);
    if months < 1 {
        return Err(Error::Invalid("a loan runs for at least one month".into()));
    }
    let rate: f64 = 0.06 / 12.0;
    Ok(((100.0 * amount * rate / (1.0 - (1.0 + rate).powi(-months))).round() / 100.0).into())
}

struct Service {
    program: Program,
    objections: Query,
}

impl Service {
    fn new() -> Result<Self, Error> {
        let program = Program::builder().source(RULES).function("instalment", 2, instalment).compile()?;
        Ok(Self { objections: program.prepare("objection(Loan, Why)", &["Loan"])?, program })
    }

    /// Each request has a blackboard of its own, so none can see or spoil another's.
    fn decide(&self, request: &Request) -> Result<Decision, Error> {
        let mut session = self.program.session()?;
        let loan = session.insert("loan", request)?;
        if session.run_for(None, BUDGET)?.stop == Stop::Budget {
            return Err(Error::Invalid(format!("no decision after {BUDGET} firings")));
        }
        let decision = session.read(&loan)?;
        Ok(Decision { objections: session.select(&self.objections, &[loan])?, ..decision })
    }

    fn decide_all(&self, requests: &[Request], threads: usize) -> Vec<Result<Decision, Error>> {
        thread::scope(|scope| {
            let shares = requests.chunks(requests.len().div_ceil(threads).max(1));
            let work = |share: &[Request]| share.iter().map(|request| self.decide(request)).collect::<Vec<_>>();
            let workers: Vec<_> = shares.map(|share| scope.spawn(move || work(share))).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("a decision does not panic")).collect()
        })
    }
}

fn requests() -> [Request; 4] {
    [(3000, true, 10_000, 36), (900, true, 10_000, 12), (4000, false, 8000, 48), (2500, true, 500, 0)]
        .map(|(income, employed, amount, months)| Request { applicant: Applicant { income, employed }, amount, months })
}

fn main() -> Result<(), Error> {
    for (number, answer) in (1..).zip(Service::new()?.decide_all(&requests(), 4)) {
        match answer {
            Ok(it) => println!("{number}: {:?} at {:.2} a month {:?}", it.verdict, it.payment, it.objections),
            Err(error) => println!("{number}: {error}"),
        }
    }
    Ok(())
}

#[test]
fn each_request_gets_its_own_answer() {
    let answers = Service::new().unwrap().decide_all(&requests(), 4);
    let [Ok(fine), Ok(costly), Ok(jobless), Err(error)] = &answers[..] else { panic!("three answers and an error") };
    assert_eq!((&fine.verdict, fine.payment, fine.objections.len()), (&Verdict::Approved, 304.22, 0));
    assert_eq!(
        (&costly.verdict, &*costly.objections[0]),
        (&Verdict::Declined, "the payment is over a third of income")
    );
    assert_eq!(jobless.objections, ["a large loan needs a job"]);
    assert!(error.to_string().contains("at least one month"));
}
