"""What a reader does with a report, in Playwright's terms."""

import pandas as pd


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def point(page, part, across, down):
    """The point of the window that lies some way across and down a part of the heat map."""
    page.locator("canvas").scroll_into_view_if_needed()
    settle(page)
    area, canvas = page.evaluate(f"heatMap.layout.{part}"), page.locator("canvas").bounding_box()
    return canvas["x"] + area["left"] + across * area["width"], canvas["y"] + area["top"] + down * area[
        "height"
    ]


def hovered(page, across, down):
    page.mouse.move(*point(page, "cells", across, down))
    return page.locator(".tooltip").locator(".gene, .sample, .value").all_text_contents()


def window(page, axis="genes"):
    return page.evaluate(f"[heatMap.viewer.{axis}.from, heatMap.viewer.{axis}.to]")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def selected_sheet(page):
    path = downloaded(page, page.locator(".selection").get_by_role("button", name="Download"))
    return pd.read_csv(path, sep="\t", index_col=0)


def search(page, query):
    page.get_by_label("Search genes").fill(query)
    page.keyboard.press("Enter")
    return page.locator(".selection .count").text_content()


def selected_ids(page):
    return set(page.evaluate("[...heatMap.viewer.selection.ids]"))


def choose(page, label, option):
    """Pick from one of the heat map's menus, opening the drawer that it is in."""
    control = page.locator("#heat-map").get_by_label(label, exact=True)
    if not control.is_visible():
        page.locator("summary", has_text="Colours").click()
    control.fill(option) if label == "Contrast" else control.select_option(option)
    settle(page)


def open_table(page, title):
    page.get_by_role("tab", name=title).first.click()


def column(page, heading):
    """The cells of a column on the open page of the table."""
    place = page.locator("#tables th").all_text_contents().index(heading) + 1
    return page.locator(f"#tables tbody td:nth-child({place})").all_text_contents()


def table_sheet(page):
    path = downloaded(page, page.locator("#tables").get_by_role("button", name="Download"))
    return pd.read_csv(path, sep="\t", float_precision="round_trip")


def chart(page, name):
    view = page.locator(f"section:not(#findings, #clusters, #groups) figure[data-name={name}] chart-view")
    view.scroll_into_view_if_needed()
    view.locator(".selected").first.wait_for(state="attached")
    return view


def place_in(view, x, y, panel=0):
    """The point of the window at some values of a chart's axes."""
    code = """(view, [x, y, panel]) => {
        const [{ left, top }, frame] = [view.firstChild.getBoundingClientRect(), view.drawing.frames[panel]];
        return [left + frame.x(x), top + frame.y(y)];
    }"""
    return view.evaluate(code, [float(x), float(y), panel])


def marked_in(view, column):
    """The values in a column of the marks that a chart shows as selected."""
    code = "(view, column) => view.drawing.layers.flatMap((m) => m.selected.map((i) => m.layer[column][i]))"
    settle(view.page)
    return set(view.evaluate(code, column))
