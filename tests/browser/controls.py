"""The page's controls and what it shows, as a user meets them."""

from pathlib import Path

from tests.browser.driving import paste, wait_settled

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.querySelector("#result").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def open_view(page, view):
    page.click(f"#views a[data-view={view}]")
    wait_settled(page)


def open_lesson(page, key):
    open_view(page, "learn")
    page.click(f"#lesson-list a[data-lesson='{key}']")
    wait_settled(page)


def open_example(page, name):
    page.select_option("#examples", name)
    wait_settled(page)


def start_over(page):
    """Bring the shared page back to how it opens."""
    page.evaluate("document.querySelectorAll('dialog').forEach((dialog) => dialog.close())")
    if page.get_attribute("body", "data-view") == "learn":
        open_view(page, "density")
    open_example(page, "faithful")


def paste_values(page, values):
    paste(page, "\n".join(map(repr, map(float, values))))


def open_files(page, *files):
    page.set_input_files("#files", list(files))
    wait_settled(page)


def drop_files(page, *files):
    """Each file is its name and its text."""
    page.evaluate(DROP, files)
    wait_settled(page)


def revealed(control):
    """A control, once the panel and the section that hold it are open."""
    control.evaluate("""(control) => {
      control.closest("details")?.setAttribute("open", "");
      if (control.closest("body:not(.more) #settings")) document.querySelector("#settings-open").click();
    }""")
    return control


def click(page, selector):
    """Click a control wherever it is put away, and wait for what follows."""
    revealed(page.locator(selector)).click()
    wait_settled(page)


def set_option(page, name, value):
    """Set any field by its option's name: a bool for a flag, a pair for a range, a list for several ticks."""
    tuned = name == "bandwidth" and page.is_visible("#typed")
    inputs = page.locator("#typed" if tuned else f"main [name='{name}']")
    kind = revealed(inputs.first).evaluate("(input) => input.type")
    if kind == "select-one":
        inputs.select_option(str(value).lower() if isinstance(value, bool) else str(value))
    elif kind == "checkbox" and isinstance(value, bool):
        inputs.set_checked(value)
    elif kind == "checkbox":
        for box in sorted(inputs.all(), key=lambda box: box.get_attribute("value") not in value):
            box.set_checked(box.get_attribute("value") in value)
            wait_settled(page)
    else:
        for field, text in zip(inputs.all(), value if isinstance(value, tuple) else [value], strict=True):
            field.fill("" if text is None else str(text))
    wait_settled(page)


def state(page):
    return page.get_attribute("body", "data-state")


def facts(page):
    labels, texts = (page.locator(f"#numbers dl > div:not([hidden]) {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(labels, texts, strict=True))


def notes(page):
    return page.locator(":is(#cautions, #notes) li > span").all_text_contents()


def table(page, key):
    return rows_of(page, f"#tables [data-key='{key}']")


def rows_of(page, selector):
    return page.locator(f"{selector} tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def download(page, button):
    """The bytes of the file that a button saves."""
    with page.expect_download() as saved:
        page.click(button)
    return Path(saved.value.path()).read_bytes()
