"""The HTML report and the atlas, in a real browser. Every test also fails on a console error or a network request."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from pytest_tfcompat.envs.matrix import describe, matrix_ids
from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.subject import Saved
from pytest_tfcompat.report import render
from pytest_tfcompat.report.atlas import render_atlas, write_site


@pytest.fixture(scope="module")
def cases(make):
    error, flaky = make.error("the stand-in has no node_def"), Observation("unstable", message="random")
    return [
        make.subject("breaks", {"1.12": 1, "1.13": error, "1.15": error}, {"1.13": 1}, topic="devices", code="go()"),
        make.subject(
            "rate", {"1.12": [1.0], "1.13": [1.0], "1.15": [0.5]}, topic="optimizers", symbols=("tf.Adadelta",)
        ),
        make.subject("steady", {"1.12": 1, "1.13": flaky, "1.15": 1}, {"1.15": 2}, "UNPROVEN", topic="optimizers"),
        *make.marked_up(),
    ]


@pytest.fixture(scope="module")
def atlas(make, cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("atlas")
    read = {"1.15": 1.0, "2.15": 2.0, "2.22": make.error(make.MARKUP)}
    model = make.subject("model", read, saved=Saved("checkpoint", make.env("1.15")))
    write_site(folder, render_atlas([*cases, *make.large()[:3000], model], [*map(describe, matrix_ids())]))
    return (folder / "index.html").as_uri()


@pytest.fixture(scope="module")
def report(make, cases, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(make.report([*cases, *make.large()[2300:2500]], scope=make.MARKUP), "html"), "utf-8")
    return path.as_uri()


def titles(page):
    return page.locator(".row .title")


def test_search_by_symbol_error_and_topic(page, atlas):
    page.goto(atlas)
    for words, title in [("tensorflow.adadelta", "rate"), ("no node_def", "breaks"), ("devices", "breaks")]:
        page.get_by_label("Search").fill(words)
        expect(titles(page)).to_have_text([f"Title of {title}"])
    page.get_by_label("Search").fill("name2399")
    expect(titles(page)).to_have_text(["tf.module59.name2399"])  # It is on another tab.
    page.get_by_label("Search").fill("name2399x")
    expect(page.locator("#empty")).to_contain_text("Nothing recorded matches")


def test_picker_and_its_link(page, atlas):
    page.goto(atlas)
    page.locator("#from").select_option("1.12")
    page.locator("#to").select_option("1.13")
    for _ in range(2):
        expect(titles(page)).to_have_text(["brokenTitle of breaks"])
        expect(page.locator("#summary")).to_have_text(
            "1.12 \u2192 1.13. Cases: 1 broken, 3 not measured on both. API survey: 3,000 not measured on both."
        )
        page.reload()
    page.go_back()
    expect(titles(page)).to_have_count(5)
    page.goto(f"{atlas}#from=1.13&to=1.12")
    expect(titles(page)).to_have_text(["fixedTitle of breaks"])
    page.goto(f"{atlas}#from=1.12&to=2.16+tf-keras")
    expect(page.locator("#summary")).to_contain_text("1.12 \u2192 2.16+tf-keras. Cases: 5 not measured on both.")


def test_the_chart_picks_a_release(page, atlas):
    page.goto(atlas)
    page.get_by_role("button", name="1.12 to 1.13: 1 broken").click()
    expect(titles(page)).to_have_text(["brokenTitle of breaks"])


def test_cells_read_without_colour_and_claim_nothing_unmeasured(page, atlas):
    page.goto(f"{atlas}#q=case_rate")
    runs = page.locator(".row .run").evaluate_all("runs => runs.map(run => [run.textContent, run.title])")
    assert runs[:4] == [
        ["", "1.0 to 1.11: not measured"],
        ["A", "1.12 to 1.13: [1.0]"],
        ["", "1.14: not measured"],
        ["B", "1.15: [0.5]"],
    ]


def test_every_case_has_a_link(page, atlas):
    page.goto(atlas)
    page.get_by_text("Title of breaks").click()
    page.get_by_role("link", name="Link", exact=True).click()
    assert page.url.endswith("#case=tfcompat/topic/file.py::case_breaks")
    page.reload()
    expect(page.locator(".row[open]")).to_contain_text("Verified: gives the old result on 1.13.")
    page.goto(f"{atlas}#source=survey&case=tf.module59.name2399:names")
    expect(page.locator(".row[open] .title")).to_be_in_viewport()
    assert "UNPROVEN" not in page.content()


def test_a_chosen_range_shows_only_its_steps_each_with_its_fix(page, make, tmp_path):
    renamed = make.subject("renamed", {"1.12": "a", "1.13": "b"})
    renamed = replace(renamed, explanations=(Explanation(release=(1, 13), title="Renamed", impact="cosmetic"),))
    write_site(tmp_path, render_atlas([renamed, make.stepped()], [*map(describe, matrix_ids())]))
    address = f"{(tmp_path / 'index.html').as_uri()}#case={make.stepped().id}"
    detail = page.locator(".row[open] .detail")
    page.goto(f"{address}&from=1.12&to=1.13")
    expect(titles(page)).to_have_text(["silently changedIt doubles", "silently changedRenamed"])
    expect(detail).to_contain_text("Fix: Halve it. Verified: gives the old result on 1.13.")
    expect(detail).not_to_contain_text("1.15 (numpy)")
    page.goto(f"{address}&from=1.12&to=1.15")
    for text in ("1.13 (tensorflow): It doubles", "1.15 (numpy): It triples", "No fix: The kernel is gone."):
        expect(detail).to_contain_text(text)
    page.goto(f"{address}&from=1.15&to=1.14")
    expect(titles(page)).to_have_text(["silently changedUndone: It triples"])
    expect(detail).not_to_contain_text("It doubles")


def test_a_long_list_comes_in_pages(page, atlas):
    page.goto(f"{atlas}#source=survey&topic=names")
    expect(titles(page)).to_have_count(300)
    page.get_by_role("button", name="Show more (2,100 left)").click()
    expect(titles(page)).to_have_count(600)
    expect(page.locator(".row > summary").nth(300)).to_be_focused()


def test_saved_models(page, atlas):
    page.goto(atlas)
    page.get_by_role("link", name="Saved models").click()
    expect(page.locator("#models td .run")).to_have_text(["\u2713", "\u2260", "\u00d7"])
    page.locator("#models td .error").click()
    expect(page.locator("#models output")).to_contain_text("as checkpoint, loaded by 2.22: ValueError: </script><img")


def test_the_keyboard_keeps_its_place_when_the_survey_arrives(page, atlas):
    held = []
    page.route("**/survey.js", lambda route: held.append(route))
    page.goto(atlas)
    page.keyboard.press("/")
    with page.expect_request("**/survey.js"):
        page.keyboard.type("optim")
    for key in ("ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    held[0].continue_()
    page.wait_for_function("() => window.atlasSurvey")
    for key in ("ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".row[open] .title")).to_have_text("Title of rate")
    expect(page.locator(".row[open] mark")).to_have_text(["1.0", "0.5"])


def test_light_and_dark(page, atlas):
    page.emulate_media(color_scheme="dark")
    page.goto(atlas)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 20, 23)")
    page.get_by_role("button", name="Light").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")


def test_markup_stays_text_in_the_atlas(page, atlas):
    page.goto(f"{atlas}#q=<img src=x")
    expect(titles(page)).to_have_count(3)
    for title in titles(page).all():
        title.click()
    expect(page.locator(".detail").first).to_contain_text('</script><img src=x onerror="window.hit=1">')
    assert page.locator("img, [onclick], a[href^=javascript]").count() == 0


def test_report_filter_marks_and_markup(page, report):
    page.goto(report)
    expect(page.locator("h1")).to_contain_text('</script><img src=x onerror="window.hit=1">')
    assert page.locator("img, [onclick], a[href^=javascript]").count() == 0
    page.get_by_label("Filter").fill("adadelta")
    expect(page.locator("article:visible mark")).to_have_text(["1.0", "0.5"])
    page.get_by_label("Filter").fill("tf.module59.name2399")
    expect(page.locator(".names [data-item]:visible")).to_contain_text(["name2399"])
    page.get_by_label("Filter").fill("node_def")
    page.locator("article:visible").get_by_text("Reproducer").click()
    expect(page.get_by_text("go()", exact=True)).to_be_visible()


def test_pages_fit_a_phone(page, atlas, report):
    page.set_viewport_size({"width": 360, "height": 700})
    for address in (f"{atlas}#case=tfcompat/topic/file.py::case_breaks", report):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_survey_that_failed_to_load_is_tried_again_and_never_reads_as_no_change(browser, atlas):
    with browser.new_page() as page:  # The failure is logged to the console.
        page.route("**/survey.js", lambda route: route.abort(), times=1)
        page.goto(f"{atlas}#from=1.12&to=1.15")
        expect(page.locator("#summary")).to_contain_text("API survey: could not be loaded.")
        page.get_by_role("button", name="Try again").click()
        expect(page.locator("#summary")).to_contain_text("2,400 removed")
        expect(page.get_by_role("alert")).to_be_hidden()
