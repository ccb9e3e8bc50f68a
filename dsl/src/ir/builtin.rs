//! The names and arities of the built-in functions and procedures.

use std::ops::RangeInclusive;

const MANY: usize = usize::MAX;

macro_rules! builtins {
    ($(#[$about:meta])* $kind:ident { $($(#[$doc:meta])* $variant:ident $name:literal $arity:expr,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind {
            $($(#[$doc])* $variant,)*
        }

        impl $kind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self {
                    $(Self::$variant => $arity,)*
                }
            }
        }
    };
}

builtins! {
    /// A built-in function. With another number of arguments, the name makes a term.
    Builtin {
        Abs "abs" 1..=1,
        /// Of its arguments, or of one list.
        Min "min" 1..=MANY,
        Max "max" 1..=MANY,
        Floor "floor" 1..=1,
        Ceiling "ceiling" 1..=1,
        /// To a whole number, or to so many decimals. Halves go away from zero.
        Round "round" 1..=2,
        Truncate "truncate" 1..=1,
        Sign "sign" 1..=1,
        Sqrt "sqrt" 1..=1,
        Exp "exp" 1..=1,
        Ln "ln" 1..=1,
        Sin "sin" 1..=1,
        Cos "cos" 1..=1,
        Tan "tan" 1..=1,
        Atan2 "atan2" 2..=2,
        /// A whole number from 0 up to, but without, an integer; or a float below a float.
        Random "random" 1..=1,
        /// Of a list or a text.
        Length "length" 1..=1,
        /// Unknown outside the list.
        Nth "nth" 2..=2,
        FirstOf "first_of" 1..=1,
        LastOf "last_of" 1..=1,
        RestOf "rest_of" 1..=1,
        /// Joins lists.
        Append "append" 2..=MANY,
        Reverse "reverse" 1..=1,
        /// Numbers, then names, instances, lists and terms; lists and terms item by item.
        Sort "sort" 1..=1,
        Distinct "distinct" 1..=1,
        /// The first list without the items of the second.
        Without "without" 2..=2,
        Intersection "intersection" 2..=2,
        /// The whole numbers from the first to the second.
        NumbersFrom "numbers_from" 2..=2,
        /// Where an item is in a list, or a text in a text, from 1; else 0.
        IndexOf "index_of" 2..=2,
        /// Of a list or a text, from one position to another, both included.
        Slice "slice" 3..=3,
        /// Its arguments as they print, as one text.
        Concat "concat" 1..=MANY,
        Uppercase "uppercase" 1..=1,
        Lowercase "lowercase" 1..=1,
        Trim "trim" 1..=1,
        SplitText "split_text" 2..=2,
        JoinText "join_text" 2..=2,
        ReplaceText "replace_text" 3..=3,
        /// Unknown if the text is no number.
        ToNumber "to_number" 1..=1,
        /// A number as a text with exactly so many decimals.
        WithDecimals "with_decimals" 2..=2,
        /// From the first date to the second. A date is a text such as `2026-04-06`.
        DaysBetween "days_between" 2..=2,
        AddDays "add_days" 2..=2,
        /// `monday` to `sunday`.
        Weekday "weekday" 1..=1,
        /// `number`, `name`, `instance`, `list` or `term`.
        TypeOf "type_of" 1..=1,
        /// The frame of an instance; else unknown.
        FrameOf "frame_of" 1..=1,
        /// The name of a term, or a name itself.
        TermName "term_name" 1..=1,
        TermArguments "term_arguments" 1..=1,
        /// From a name and a list.
        MakeTerm "make_term" 2..=2,
        /// `rule`, `ruleset`, `frame`, `action`, `relation`, `function`: the list of what a name is defined as.
        DefinitionsOf "definitions_of" 1..=1,
    }
}

builtins! {
    /// A built-in procedure.
    BuiltinProcedure {
        Write "write" 1..=MANY,
        Nl "nl" 0..=0,
        Echo "echo" 0..=MANY,
        /// Calls the action, relation or host procedure that a name or a term spells, with any further arguments added.
        Call "call" 1..=MANY,
        /// Puts its arguments in the trace, and does not evaluate them when nobody listens.
        Note "note" 1..=MANY,
        /// Stops the run with its arguments as the message.
        RaiseError "raise_error" 1..=MANY,
    }
}
