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
        ("345/2/4", "B2/S345/4 B2/S345/C4 b2/s345/g4 S345/B2/4 g4b2s345 G4/B2/S345 B2S345/4"),
        ("/2/3", "B2/S/3 g3b2s"),
        ("//256", "B/S/C256"),
        ("12/2-a/3", "B2cekin_S12_3 g3b2-as12"),
        ("34/2/5H", "B2/S34/5h B2/S34H/5 g5b2s34h"),
        ("013/2/10V", "B2/S013/C10V"),
        ("MAPARYXfw/3", "MAPARYXfw==/3 mapARYXfw/G3"),
        ("B3/S23", "23/3/2 g2b3s23"),
        ("B03/S23", "23/03/2"),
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
    for _ in 0..50 {
        let table = RuleTable::from_fn(|_| random.bool());
        let printed = |class_of: &dyn Fn(usize) -> usize| {
            let original = Rule::from(RuleTable::from_fn(|cells| table.at(class_of(cells))));
            assert_eq!(rule(&original.to_string()), original);
            let without_b0 =
                RuleTable::from_fn(|cells| class_of(cells) != 0 && table.at(class_of(cells)));
            let generations = Rule::new(Family::Nearest(without_b0), 3);
            assert_eq!(rule(&generations.to_string()), generations);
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
        ("B2o/S2m34/3H", "non-totalistic hexagonal"),
        ("MAPARYXfw/257", "from 2 to 256"),
        ("345/2/1", "from 2 to 256"),
        ("345/2/99999999999", "from 2 to 256"),
        ("23/03/3", "B0 needs a rule with two states"),
        ("349/2/4", "invalid Generations rule"),
        ("345/2/", "unknown rule"),
        ("Langtons-Loops", "rule tables"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn any_text_is_refused_or_is_a_rule_that_reads_back() {
    let mut random = Rng::with_seed(2);
    let nearest = "B S / _ - 0 2 4 8 9 a k z H V MAP = é ² ARYXfw /3 g";
    let with_range = ",C3 ,M1 ,N ,NB ,N@ ,S ,B , .. - 0 1 2 4 9 a h é";
    for (start, pieces) in [("", nearest), ("R2,S1,B2", with_range), ("R1,B1,S", with_range)] {
        let pieces: Vec<_> = pieces.split(' ').collect();
        for _ in 0..7_000 {
            let mut text = start.to_string();
            text.extend((0..random.u8(..7)).map(|_| *random.choice(&pieces).unwrap()));
            if let Ok(read) = text.parse::<Rule>() {
                assert_eq!(rule(&read.to_string()), read, "{text}");
            }
        }
    }
}

/// Golly's algorithms for two states and for Generations read a hexagonal table differently.
#[test]
fn a_hexagonal_generations_table_has_its_rows_from_the_top_down() {
    let (o, x) = (false, true);
    // The only birth is from the last cell of the table's neighbourhood alone.
    let table = format!("MAPQ{}", "A".repeat(21));
    let north = [[o, x, o], [o, o, o], [o, o, o]];
    let south_east = [[o, o, o], [o, o, o], [o, o, x]];
    assert!(rule(&table).next_in(north));
    assert!(rule(&format!("{table}/3")).next_in(south_east));
}
