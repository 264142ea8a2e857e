//! The names that the Life community has for its better-known rules.

/// Each rule's canonical spelling, with the rule's names.
pub const NAMES: &[(&str, &[&str])] = &[
    ("B3/S23", &["Life", "Conway", "Conway's Life", "Game of Life", "Conway's Game of Life"]),
    ("B36/S125", &["2x2"]),
    ("B34/S34", &["34 Life"]),
    ("B357/S1358", &["Amoeba"]),
    ("B4678/S35678", &["Anneal"]),
    ("B0123478/S01234678", &["AntiLife"]),
    ("B345/S4567", &["Assimilation"]),
    ("B378/S235678", &["Coagulations"]),
    ("B3/S45678", &["Coral"]),
    ("B3678/S34678", &["Day & Night", "Day and Night"]),
    ("B35678/S5678", &["Diamoeba"]),
    ("B3/S023", &["DotLife"]),
    ("B37/S23", &["DryLife"]),
    ("B3/S238", &["EightLife"]),
    ("B1357/S02468", &["Fredkin"]),
    ("B1/S1", &["Gnarl"]),
    ("B36/S23", &["HighLife"]),
    ("B38/S238", &["HoneyLife"]),
    ("B2-a/S12", &["Just Friends"]),
    ("B3/S012345678", &["Life without Death", "Flakes"]),
    ("B2/S0", &["Live Free or Die"]),
    ("B345/S5", &["LongLife"]),
    ("B368/S238", &["LowDeath"]),
    ("B3/S12345", &["Maze"]),
    ("B3/S1234", &["Mazectric"]),
    ("B368/S245", &["Morley", "Move"]),
    ("B38/S23", &["Pedestrian Life"]),
    ("B357/S238", &["Pseudo Life"]),
    ("B1357/S1357", &["Replicator"]),
    ("B2/S", &["Seeds"]),
    ("B234/S", &["Serviettes", "Persian Rug"]),
    ("B3678/S235678", &["Stains"]),
    ("B3/S2-i34q", &["tlife"]),
    ("B5678/S45678", &["Vote"]),
    ("B45678/S2345", &["Walled Cities"]),
    // Generations.
    ("2367/3457/5", &["Banners"]),
    ("234/34678/24", &["Bloomerang"]),
    ("/2/3", &["Brian's Brain"]),
    ("124567/378/4", &["Caterpillars"]),
    ("23/2/8", &["Cooties"]),
    ("012478/36/18", &["Ebb & Flow", "Ebb and Flow"]),
    ("2/2/25", &["Faders"]),
    ("2/13/21", &["Fireworks"]),
    ("12/34/3", &["Frogs"]),
    ("356/23/6", &["Frozen Spirals"]),
    ("12345/45678/8", &["Lava"]),
    ("012345/458/3", &["Lines"]),
    ("01245678/3/8", &["Meteor Guns"]),
    ("45678/2478/25", &["Nova"]),
    ("45678/25678/4", &["SediMental"]),
    ("2/234/5", &["Spirals"]),
    ("345/2/4", &["Star Wars"]),
    ("3456/2/6", &["Sticks"]),
    ("23/34/8", &["Swirl"]),
    ("345/26/5", &["Transers"]),
    ("3467/25/6", &["Worms"]),
    ("1456/2356/16", &["Xtasy"]),
    // Larger than Life.
    ("R5,C0,M1,S34..58,B34..45,NM", &["Bosco", "Bosco's Rule", "Bugs"]),
    ("R10,C0,M1,S123..212,B123..170,NM", &["Bugsmovie"]),
    ("R8,C0,M0,S163..223,B74..252,NM", &["Globe"]),
    ("R4,C0,M1,S41..81,B41..81,NM", &["Majority"]),
    ("R7,C0,M1,S113..225,B113..225,NM", &["Majorly"]),
    ("R10,C255,M1,S2..3,B3..3,NM", &["ModernArt"]),
    ("R7,C0,M1,S100..200,B75..170,NM", &["Waffle"]),
];

/// Returns the spelling of the rule called `name`. Case, spacing and punctuation are ignored.
pub fn rule_named(name: &str) -> Option<&'static str> {
    let key = |name: &str| name.replace([' ', '-', '_', '&', '\'', '’'], "").to_ascii_lowercase();
    let wanted = key(name);
    let found = NAMES.iter().find(|(_, names)| names.iter().any(|name| key(name) == wanted));
    found.map(|&(rule, _)| rule)
}
