//! Rules with a range are read, printed, compared and refused as they should be.

use fastrand::Rng;

use super::*;
use crate::rule::{Family, Rule, RuleSpec};
use crate::testing::rules::{random_b0_range_rule, random_range_rule};

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn range_rule(family: Family) -> &'static RangeRule {
    let Family::Range(rule) = family else { panic!("{family:?} has no range") };
    rule
}

/// A board file holds the printed spelling, so none of these may ever stop being read.
#[test]
fn a_rule_prints_in_the_notation_that_it_came_in() {
    for (printed, others) in [
        (BOSCO, "5,34,45,34,58 Bosco bugs r5b34t45s34t58 R5,C2,M1,S34..58,B34..45,NM"),
        (BOSCO, "R5,M1,B34..45,S34..58 r5,c1,m1,s34-58,b34-45,nm"),
        ("R4,C0,M1,S41..81,B41..81,NM", "Majority"),
        ("R2,C100,M1,S10..19,B3..4,NM", "g100r2b3t4s10t19"),
        ("R2,C0,M0,S0..13,B3..3,N2", "R2,C0,M0,S0..13,B3,N2"),
        ("R5,C2,S33-57,B34-45", "R5,C2,S40-57,33-39,35,B34-45,"),
        ("R2,C0,S4-7,9-12,B4,11-12,NB", "R2,C0,M1,S5-8,10-13,B4,11,12,NB"),
        ("R2,C2,S0,9-18,B4", "r2b000008s03ff00z"),
        ("R2,C6,S,B,NM", "r2,c6,s,b,nm"),
        ("R2,C2,S4,6-9,B6-8,N@03ddefH", "R2,C2,S4,6-9,B6-8,N@03DDEFh"),
        ("R1,C3,S2-3,B3", "R1,C3,S2,3,B3"),
        ("B3/S23", "R1,C0,M0,S2..3,B3..3,NM 1,3,3,3,4 R1,C2,S2-3,B3 R1,C2,S2-3,B3,N@ff"),
        ("B1/S0V", "R1,C0,M1,S1..1,B1..1,NN R1,C2,S0,B1,N+"),
        ("B2/S34H", "R1,C2,S3-4,B2,NH"),
    ] {
        for text in others.split(' ').chain([printed]) {
            assert_eq!(rule(text).to_string(), printed, "{text}");
        }
    }
}

#[test]
fn rules_that_do_the_same_are_equal() {
    for (one, other, are_equal) in [
        (BOSCO, "R5,C2,S33-57,B34-45", true),
        (BOSCO, "R5,C3,S33-57,B34-45", false),
        (BOSCO, "R5,C0,M0,S34..58,B34..45,NM", false),
        ("Majority", "R4,C2,S40-80,B41-80", true),
        ("R2,C0,M1,S0..0,B25..25,NM", "R2,C2,S,B", true),
        ("R2,C2,S2,B3,NN", "R2,C2,S2,B3,N2", true),
        ("R3,C2,S2,B3,NN", "R3,C2,S2,B3,N2", false),
        ("R2,C2,S2,B3,NX", "R2,C2,S2,B3,N@8a8151", true),
        ("R1,C4,S3-5,B2", "Star Wars", true),
    ] {
        assert_eq!(rule(one) == rule(other), are_equal, "{one} and {other}");
        let distinct = std::collections::HashSet::from([rule(one), rule(other)]);
        assert_eq!(distinct.len() == 1, are_equal, "{one} and {other}");
    }
}

#[test]
fn each_shape_has_its_cells() {
    for (symbol, rows) in [
        ("M", "OOOOO OOOOO OO.OO OOOOO OOOOO"),
        ("N", "..O.. .OOO. OO.OO .OOO. ..O.."),
        ("C", ".OOO. OOOOO OO.OO OOOOO .OOO."),
        ("B", ".O.O. O.O.O .O.O. O.O.O .O.O."),
        ("D", "O.O.O .O.O. O...O .O.O. O.O.O"),
        ("+", "..O.. ..O.. OO.OO ..O.. ..O.."),
        ("X", "O...O .O.O. ..... .O.O. O...O"),
        ("*", "O.O.O .OOO. OO.OO .OOO. O.O.O"),
        ("#", ".O.O. OOOOO .O.O. OOOOO .O.O."),
        ("H", "OOO.. OOOO. OO.OO .OOOO ..OOO"),
        ("A", "O.O.. .OO.. OO.OO ..OO. ..O.O"),
        ("3", "..O.. ..O.. OO... ...O. ....O"),
        ("@c01802", "OO... ..... .O.O. ..... ...O."),
    ] {
        let rule = range_rule(rule(&format!("R2,C2,S,B1,N{symbol}")).family());
        let cell = |(dx, dy)| if rule.has_neighbour(dx, dy) { 'O' } else { '.' };
        assert_eq!(offsets_within(2).map(cell).collect::<String>(), rows.replace(' ', ""));
        assert_eq!(rule.neighbours() as usize, rows.matches('O').count(), "{symbol}");
    }
    assert_eq!(RangeShape::Euclidean.size(3), 28);
    assert_eq!(RangeShape::Circle.size(3), 36);
}

#[test]
fn a_refusal_gives_its_reason() {
    let long_mask = format!("R55,C2,S,B1,N@{}", "1".repeat(55 * 56));
    for (text, words) in [
        ("R1,C2,S2-3,B3,NW121101111", "weighted"),
        ("R1,C3,S2-3,B3,NW121101111,012", "weighted"),
        ("R3,C2,M0,S24..31,B24..28,NG", "Gaussian"),
        ("R1,C2,S1,B1,10,11,12,NL", "triangular"),
        ("R1,C2,S1,B1,N@f0L", "triangular"),
        ("R2,B3,S2,3,8,G0-1-1,NB", "Extended Generations"),
        ("R501,C2,S1,B1", "from 1 to 500"),
        ("0,1,1,1,1", "from 1 to 500"),
        ("R2,C257,S1,B1", "at most 256 states"),
        ("R2,C2,S25,B1", "the count 25 is beyond the neighbourhood, which has 24"),
        ("R2,C0,M1,S1..26,B1..1,NM", "the count 26 is beyond"),
        ("R2,C2,S1,B1-99999999999", "is beyond the neighbourhood"),
        ("R2,C2,S5-3,B1", "backwards"),
        ("R2,C3,S1,B0", "B0 needs"),
        ("R2,C0,M2,S1..1,B1..1,NM", "M must be"),
        ("R2,C2,S1,B1,NQ", "must be one of NM"),
        ("R2,C2,S1,B1,N@", "takes 6 hexadecimal digits"),
        ("R2,C2,S1,B1,S2", "S is given twice"),
        ("R2,C2,B1", "survival (S) are missing"),
        ("R2,C2,S1,,B1", "expected one such as"),
        (&long_mask, "at most 3000"),
        ("Bosco:K30*,20", "a plain torus"),
        ("Bosco:T30+1,20", "a plain torus"),
    ] {
        let message = text.parse::<RuleSpec>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

#[test]
fn a_side_under_twice_the_range_is_raised() {
    for (text, printed) in [
        ("R5,C2,S1,B1:T4,30", "R5,C2,S1,B1:T10,30"),
        ("R5,C2,S1,B1:P0,0", "R5,C2,S1,B1:P10,10"),
        ("R5,C2,S1,B1:T11,0", "R5,C2,S1,B1:T11,10"),
        ("R5,C2,S1,B1", "R5,C2,S1,B1"),
        ("1,3,3,3,4:T0,20", "B3/S23:T2,20"),
        ("23/3/3:T0,20", "23/3/3:T0,20"),
    ] {
        assert_eq!(text.parse::<RuleSpec>().unwrap().to_string(), printed);
    }
}

#[test]
fn a_random_rule_reads_back_in_its_own_spelling() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let original = random_range_rule(&mut random, 6);
        let read = rule(&original.to_string());
        assert_eq!((read, read.to_string()), (original, original.to_string()));
    }
}

#[test]
fn a_relative_rule_steps_the_cells_that_differ_from_the_background() {
    let mut random = Rng::with_seed(2);
    for _ in 0..50 {
        let rule = random_b0_range_rule(&mut random, 3);
        let literal = range_rule(rule.family());
        for generation in 0..2 {
            let relative = range_rule(rule.relative().family_at(generation));
            let before = rule.has_live_background(generation);
            let after = rule.has_live_background(generation + 1);
            assert!(!relative.next(false, 0), "{rule}");
            for count in 0..=literal.neighbours() {
                let true_count = if before { literal.neighbours() - count } else { count };
                for differs in [false, true] {
                    let is_alive = literal.next(differs != before, true_count);
                    assert_eq!(relative.next(differs, count), is_alive != after, "{rule}");
                }
            }
        }
    }
}
