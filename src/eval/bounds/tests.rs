use super::Bounds;
use crate::base::compare::scalar_text;
use crate::base::value::{TextBounds, UNLIMITED, Value};
use crate::eval::evaluate_constant;
use crate::eval::samples::{HOLES, check};
use crate::input::config::hcl::parse_expression;

/// For `id`, `arn` and `x`: the bounds of the hole, and values within them. Nothing is known of `y`.
const SOURCES: [(&str, &[&str]); 4] = [
    ("[0-9a-f]{8}", &["00000000", "abcdef01", "ffffffff"]),
    ("[a-z]{2,}-[a-z]{2,}", &["ab-cd", "remarkably-long"]),
    ("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z", &["2026-01-02T03:04:05Z", "2026-09-30T23:59:59Z"]),
    ("", &["", " A_b\n", "é\r\nß", "7"]),
];

fn evaluate(expression: &str) -> Option<Value> {
    evaluate_constant(&parse_expression(expression).unwrap()).ok()
}

/// The bounds of an expression, after a check that each way to fill its holes stays within them.
fn sound_bounds(expression: &str) -> Bounds {
    let of_hole = |pattern: &str| {
        if pattern.is_empty() { Bounds::default() } else { Bounds::of_text(TextBounds::parse(pattern)) }
    };
    let (bounds, _) = Bounds::in_full(&evaluate(expression).unwrap(), &mut |id| of_hole(SOURCES[id.0].0));
    let mut filled = vec![expression.to_owned()];
    for (name, (_, samples)) in HOLES.iter().zip(SOURCES) {
        let bind =
            |inner: &String| Vec::from_iter(samples.iter().map(|it| format!("[for {name} in [{it:?}] : {inner}][0]")));
        filled = filled.iter().flat_map(bind).collect();
    }
    for (expression, value) in filled.iter().filter_map(|one| Some((one, evaluate(one)?))) {
        if let (Some(truth), Value::Bool(flag)) = (bounds.truth, &value) {
            assert_eq!(truth, *flag, "{expression}");
        }
        if let (Some(text), Some(real)) = (&bounds.text, scalar_text(&value)) {
            let only_real = format!("^{}$", regex::escape(&real));
            assert_ne!(super::text_matches(&only_real, text), Some(false), "{expression} is {real}");
            assert!(!text.excludes(&TextBounds::known(&*real)), "{expression} is {real}");
        }
    }
    bounds
}

#[test]
fn lengths_are_carried_through_string_functions() {
    let table = r#"
        "a-${id}" => 10..10
        "a-${arn}${y}" => 7..
        upper("é${id}") => 9..9
        title("a-${id}") => 10..10
        join("-", ["a", id, id]) => 19..19
        format("%s-%.3s-%%", id, id) => 14..14
        format("%-12s|%[1]s", id) => 9..
        format("n%03d", length(id)) => 4..4
        substr("ab-${id}", 1, 4) => 4..4
        substr("ab-${arn}", 0, 10) => 8..10
        substr("ab-${id}", 5, -1) => 6..6
        substr("ab-${id}", 20, 4) => 0..0
        substr("ab-${id}", -4, 0) => 4..4
        substr(arn, -7, 6) => 5..6
        substr("ab${y}cd", 1, 2) => 2..
        replace("a-${id}", "-", "") => 9..9
        replace(x, "/[-:TZ]/", "") => 14..14
        replace(id, "a", "xyz") => 8..24
        replace(id, "/[a-f]/", "") => 0..8
        replace("a--${id}", "--", "") => 0..
        trimspace(" ${id} ") => 8..8
        trim("-${arn}-", "-") => 4..
        trimsuffix(id, "-") => 8..8
        trimprefix(id, "ab") => 6..8
        base64encode(id) => 12..12
        md5(y) => 32..32
        base64sha256(y) => 44..44
        uuidv5("dns", y) => 36..36
        timeadd(x, "1h") => 20..20
        formatdate("YYYYMMDD'at'h", x) => 11..12
        formatdate("EEEE MMM ZZZ aa", x) => 14..22
        y == "" ? "a-${id}" : "abc" => 3..10
        coalesce(id, y) => 8..8
        coalesce(y, id) => 0..
    "#;
    check(table, |expression| {
        let whole = sound_bounds(expression).text.unwrap_or_else(TextBounds::any).as_run();
        let most = if whole.most > UNLIMITED / 2 { String::new() } else { whole.most.to_string() };
        format!("{}..{most}", whole.least)
    });
}

#[test]
fn a_condition_is_decided_only_if_all_values_agree() {
    let table = r#"
        length("a-${id}") <= 9 => false
        length("a-${id}") <= 10 => true
        length(id) == 4 => false
        length(id) != 8 => false
        length(id) + length(arn) < 13 => false
        length(arn) < 6 => open
        length("\r${y}") > 1 => open
        length(id) > 2 && length(id) < 8 => false
        length(id) < 8 || y == "" => open
        !(length(id) == 8) => false
        startswith(id, "x") => false
        startswith(id, "a") => open
        endswith(x, "Z") => true
        strcontains(arn, "-") => true
        strcontains("a${y}", "_") => open
        can(regex("^[a-z]+$", arn)) => false
        can(regex("^[a-z-]+$", arn)) => true
        can(regex("^[a-z-]{3,8}$", arn)) => open
        can(regex("^[a-z]", id)) => open
        can(regex("^\\w+$", "a.${y}")) => false
        can(regex("^.{0,3}$", "ab${y}")) => open
        can(regex("(?i)^A", "a${y}")) => true
        length(regexall(":", x)) == 0 => false
        length(regexall("a", id)) > 0 => open
        contains(["dev", "prod"], id) => false
        contains(["dev", "abcdef01"], id) => open
        "A${y}" == lower("A${y}") => false
        id == lower(id) => open
        id == "" => false
        id == null => false
        y == null => open
        alltrue([for name in [id, arn] : length(name) < 5]) => false
        anytrue([for name in [id, arn] : length(name) < 6]) => open
        length(id) == 8 ? startswith(id, "x") : true => false
    "#;
    check(table, |expression| sound_bounds(expression).truth.map_or("open".into(), |truth| truth.to_string()));
}
