use proptest::prelude::*;

use super::*;

/// Each item as `title<0,1`, with the places that it comes after.
fn outline(text: &str) -> String {
    let item = |item: &BacklogItem| {
        let after = Vec::from_iter(item.after.iter().map(u32::to_string)).join(",");
        format!("{}<{after}", item.title).trim_end_matches('<').to_owned()
    };
    Vec::from_iter(read(text).unwrap().items.iter().map(item)).join(" | ")
}

#[test]
fn each_way_of_writing_a_list_gives_the_same_items() {
    for text in [
        "- Café\n- Two",
        "* Café\n\n\n+ Two\n-\n",
        "\u{feff}# Tonight\r\n\r\nSome words.\r\n\r\n1. Café  \r\n2) Two\r\n",
        "Tonight\n=======\n- [ ] Café\n- [x] Done\n  Its text.\n- ~~Struck~~\n- [ ] **Two**",
        "    • Café\n    • Two",
        "[ ] Café\n[X] Done\n-[ ] Two",
        " 9. Café\n10. Two",
        "# Tonight\n## Café\nWords.\n- a point\n## Two ##\nWords.",
        "# Café\n# Two",
        "## 1. Café\n- a point\n## 2. [x] Done\n## 3. Two\n- a point",
        "# Tonight\n## Front\n- Café\n## Back\n- Two",
        "# Tonight\n## Front\nWords.\n- [ ] Café\n## Back\nWords.\n- [ ] Two",
        "# Tonight\n## Front\n### Café\nWords.\n## Back\n### Two",
        "# T\n### 1. Café\n### 2. Two\n## Notes\n- a note",
        "## Overview\nWords.\n## Tasks\nThese:\n1. Café\n2. Two\n## Notes\nWords.",
        "## Whatever\nWords.\n## Task 1: Café\n- Acceptance: tests pass\n### Notes\nIts own.\n## Task 2: Two",
        "## To do\n- Café\n- ~~Old~~ (done)\n- Two\n## Done\n- Older\n## Out of scope\n- Billing",
        "1. Café\n  - a point\n  ```\n  - code\n  ```\n2. Two\n\n<!--\n- hidden\n-->\n> - quoted",
    ] {
        assert_eq!(outline(text), "Café | Two", "{text}");
    }
}

#[test]
fn an_item_keeps_its_number_when_ticked_ones_are_left_out() {
    for (text, numbers) in [
        ("1. A\n2. [x] B\n3. C\n7. D (after 3)", [1, 3, 7]),
        ("- [x] A\n- [ ] B\n- [ ] C\n- [ ] D (after 3)", [2, 3, 4]),
        ("1. A\n1. [x] B\n1. C\n1. D (after 3)", [1, 3, 4]),
    ] {
        let items = read(text).unwrap().items;
        assert_eq!(Vec::from_iter(items.iter().filter_map(|item| item.number)), numbers, "{text}");
        assert_eq!(items[items[2].after[0] as usize].number, Some(3), "{text}");
    }
}

#[test]
fn what_is_indented_under_an_item_is_its_text_and_other_prose_is_for_all() {
    let list = read("# Tonight\nUse tabs.\n\n1. One\n   First.\n\n   - [x] point\n     more\n2. Two\n\tTabbed.\n- [x] Done\n\nLast words.").unwrap();
    assert_eq!((list.title.as_deref(), list.skipped), (Some("Tonight"), 1));
    assert_eq!(list.introduction, "Use tabs.\n\nLast words.");
    assert_eq!([&list.items[0].body, &list.items[1].body], ["First.\n\n- [x] point\n  more", "Tabbed."]);
    assert_eq!(read("## Front\n- Lint\n## Back\n- Lint").unwrap().items[1].body, "Listed under “Back”.");
    assert_eq!(
        read("- Item0\n- B (after Item0)\n  Words.\n  Depends on 1.").unwrap().items[1].body,
        "Words."
    );
    let long = "word ".repeat(200);
    assert_eq!(read(&format!("- {long}")).unwrap().items[0].body, long.trim());
}

#[test]
fn a_link_names_an_item_by_its_own_number_or_its_title() {
    for (text, expected) in [
        ("3. A\n7. B. Depends on 3.\n9. C (after 7) soon", "A | B<0 | C soon<1"),
        ("1. [x] Done\n2. A\n3. B\n   DEPENDS ON: #1, item 2", "A | B<0"),
        ("1. A\n1. B (after 3)\n1. C\n   After 1.", "A | B<2 | C<0"),
        (
            "- Add the Café and bar\n- B\n  **Depends on:** add the cafe and bar.",
            "Add the Café and bar | B<0",
        ),
        (
            "- Add app.js\n- Add a login page\n- C (after \"login page\" and 1)",
            "Add app.js | Add a login page | C<0,1",
        ),
        ("## X\n1. A\n2. B (after 1)\n## Y\n1. C\n2. D (after 1)", "A | B<0 | C | D<2"),
        (
            "1. A\n2. Retry after 1\n   The price depends on the day. After that, `(after 9)`.",
            "A | Retry after 1",
        ),
        ("1. A\n2. B\n   Words. Depends\n   on 1.\n3. C\n\nDepends on 2 (the B).", "A | B<0 | C<1"),
        ("1. A\n2. B\n   Dependencies: 1\n3. C (after 1-2)\n   Dependencies: lodash", "A | B<0 | C<0,1"),
        ("1. A\n2. B\n   This depends on 1 being done.", "A | B<0"),
        ("1. A\n2. B\n   This one depends on 1.\n3. C\n   Depends on: none", "A | B<0 | C"),
    ] {
        assert_eq!(outline(text), expected, "{text}");
    }
}

#[test]
fn a_list_that_could_not_run_is_refused_with_its_line() {
    for (text, expected) in [
        ("\n# T\n1. A\n2. B\n   Text.\n   Depends on 7.", "Line 6: No item is numbered or titled “7”"),
        ("- A\n- B (after Nothing like it)", "Line 2: No item"),
        ("- [x] Add the cart page\n- Add cart page tests\n- C (after cart page)", "line 1 or on line 2"),
        ("- Fix saving\n- Show a toast (after saving)", "Line 2: No item"),
        ("1. Z (after 2)\n2. A (after 3)\n3. B (after 2)", "start: “A” on line 2, “B” on line 3."),
        ("1. A (after 1)", "“A” on line 1"),
        ("Just words.", "no items"),
        ("- [x] A", "ticked"),
        (&"- A\n".repeat(501), "501 items"),
    ] {
        let message = read(text).unwrap_err().message;
        assert!(message.contains(expected), "{text}: {message}");
    }
    assert_eq!(read(&"- A\n".repeat(500)).unwrap().items.len(), 500);
}

#[test]
fn the_form_that_a_planner_is_shown_is_one_that_is_read() {
    let request = plan_request("Goal");
    let form = &request[request.find("# A short").unwrap()..request.find("The goal:").unwrap()];
    assert_eq!(outline(form), "What to do, in one line | The next item<0");
}

proptest! {
    #[test]
    fn no_text_panics_and_what_is_read_can_run(
        text in r"([-•#>*`~(),.é\t\r\n\n ]|1\. |2\) |\[x\]|\[ \]|after |depends on |1|A){0,40}"
    ) {
        if let Ok(list) = read(&text) {
            prop_assert!(find_cycle(&list.items).is_none());
        }
    }
}
