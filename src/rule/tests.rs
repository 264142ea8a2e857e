//! Every family of rule is read, printed and refused as it should be.

use fastrand::Rng;

use super::*;

const LIFE_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn each_spelling_prints_in_its_canonical_form() {
    for (canonical, spellings) in [
        ("B2-a/S12", "B2cekin/S12 b2-A_s21 12/2-a B2-a2a/S12 b2-as12"),
        ("B2cin/S", "B2nic/S B2n2ic/S"),
        ("B4aceikny/S", "B4-qjrtwz/S"),
        ("B2/S4-jrtwz", "B2/S4cekainyq"),
        ("B23/S", "B2aceikn3/S B2-3/S"),
        ("B3/S", "B2-aceikn3/S"),
        ("B2/S34H", "b2s34h 34/2H"),
        ("B2/S013V", "b2_s310v"),
        ("B/S012345678", "B/S01234V B/S0123456H"),
        ("MAPARYXfw", "mapARYXfw== MAPARYXfx"),
    ] {
        for text in spellings.split(' ') {
            assert_eq!(rule(text).to_string(), canonical, "{text}");
        }
    }
    assert_eq!(rule(LIFE_MAP), Rule::LIFE);
    assert_eq!(rule(&format!("{LIFE_MAP}==")), Rule::LIFE);
}

#[test]
fn a_random_table_prints_in_its_own_family_and_reads_back() {
    use Neighbourhood::*;
    let mut random = Rng::with_seed(1);
    let counted = |shape: Neighbourhood, cells| shape.count(cells) as usize | cells & CENTRE;
    let least = |cells| Orientation::all().map(|way| turned(cells, way)).min().unwrap();
    for _ in 0..100 {
        let table = RuleTable::from_fn(|_| random.bool());
        let printed = |class_of: &dyn Fn(usize) -> usize| {
            let original = Rule::from(RuleTable::from_fn(|cells| table.at(class_of(cells))));
            assert_eq!(rule(&original.to_string()), original);
            original.to_string()
        };
        for (neighbourhood, length) in [(Moore, 89), (Hexagonal, 25), (VonNeumann, 9)] {
            let counts = printed(&|cells| counted(neighbourhood, cells));
            assert!(counts.chars().all(|symbol| "B/S012345678HV".contains(symbol)), "{counts}");
            assert_eq!(printed(&|cells| cells & neighbourhood.cells()).len(), length);
        }
        assert!(printed(&least).starts_with('B'));
    }
}

#[test]
fn names_are_read_in_any_case_and_spacing() {
    for &(canonical, names) in names::NAMES {
        for name in names {
            for text in [name.to_string(), name.to_uppercase(), name.replace(' ', "_")] {
                assert_eq!(rule(&text).to_string(), canonical, "{text}");
            }
        }
    }
    for text in ["day&night", "DayAndNight", "DayNight", " day - and - night "] {
        assert_eq!(rule(text), rule("B3678/S34678"));
    }
}

#[test]
fn a_refusal_gives_its_reason() {
    for (text, words) in [
        ("B1a/S", "the count 1 takes the letters ce, not a"),
        ("B3/S8c", "the count 8 takes no letters"),
        ("B2a-c/S", "minus sign"),
        ("B2a9/S", "from 0 to 8"),
        ("B2/S5V", "von Neumann neighbourhood has counts from 0 to 4"),
        ("B7/SH", "hexagonal neighbourhood has counts from 0 to 6"),
        ("B2a/SV", "Hensel's letters do not apply"),
        ("B2o/S2m34H", "non-totalistic hexagonal"),
        ("MAPARYXf", "this has 5"),
        ("MAPARYXfé", "'é' is not base64"),
        ("MAPARYXfw/3", "multi-state Generations"),
        ("B2-a/S12/3", "multi-state Generations"),
        ("Brian's Brain", "multi-state Generations"),
        ("Langtons-Loops", "rule tables"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn any_text_is_refused_or_is_a_rule_that_reads_back() {
    let mut random = Rng::with_seed(2);
    let pieces: Vec<_> = "B S / _ - 0 2 4 8 9 a k z H V MAP = é ² ARYXfw".split(' ').collect();
    for _ in 0..20_000 {
        let text: String = (0..random.u8(..7)).map(|_| *random.choice(&pieces).unwrap()).collect();
        if let Ok(read) = text.parse::<Rule>() {
            assert_eq!(rule(&read.to_string()), read, "{text}");
        }
    }
}
