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
];

/// Returns the spelling of the rule called `name`. Case, spacing and punctuation are ignored.
pub fn rule_named(name: &str) -> Option<&'static str> {
    let key = |name: &str| name.replace([' ', '-', '_', '&', '\'', '’'], "").to_ascii_lowercase();
    let wanted = key(name);
    let found = NAMES.iter().find(|(_, names)| names.iter().any(|name| key(name) == wanted));
    found.map(|&(rule, _)| rule)
}
