"""The report under a reader's hand: in Chromium and in Firefox, on a phone and on a laptop."""

import pytest

from iort import simulate

ZOOMED = "[timeline, series].map(plot => plot.layout.xaxis.range)"
CHOSEN = "[robot.value, clock.value]"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its robots barely move, so that a click during play can be aimed. Some are below QoS."""
    keys = {"duration_s": 30, "slot_s": 0.5, "radio.subchannels": 2}
    keys["fleet.robots"] = [{"name": "a_robot_with_a_rather_long_name_for_a_phone"}]
    keys["mobility.speed_kmh"] = 0.1
    keys["cells"] = [
        {"name": f"{n}_with_a_name_that_is_just_as_long", "x_m": x_m, "y_m": 0}
        for n, x_m in (("east", 200), ("west", -200))
    ]
    out = tmp_path_factory.mktemp("run")
    return simulate("disaster", allocator="a3", overrides=keys, out=out).folder


@pytest.fixture(
    scope="module",
    params=[(browser, width) for browser in ("chromium", "firefox") for width in (390, 1366)],
    ids=lambda param: f"{param[0]}-{param[1]}",
)
def opened(request, folder):
    browser, width_px = request.param
    with request.getfixturevalue(browser)(folder, width_px) as page:
        yield page


@pytest.fixture
def page(opened):
    opened.evaluate("show({frame: 0, robot: 0, range_s: wholeRun_s}).then(pause)")
    return opened


def box(page, selector, scroll=False):
    element = f"document.querySelector('{selector}')"
    if scroll:
        page.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
    return page.evaluate(f"{element}.getBoundingClientRect().toJSON()")


def place(page, selector, across=0.5, down=0.5):
    found = box(page, selector, scroll=True)
    return found["x"] + across * found["width"], found["y"] + down * found["height"]


def click(page, at):
    page.mouse.move(*at)
    page.mouse.down()
    page.mouse.up()


def mark_of(robot):
    return f"#map .scatterlayer .trace:last-child .point:nth-of-type({robot + 1})"


def test_a_click_that_is_held_during_play_picks_the_robot(page, until):
    click(page, place(page, "#play"))
    page.mouse.move(*place(page, mark_of(3)))
    page.mouse.down()
    pressed = page.evaluate("view.frame")
    until(lambda: page.evaluate("view.frame") > pressed)  # so the map was redrawn under the button
    page.mouse.up()
    assert page.evaluate("[robot.selectedIndex, byId('play').textContent]") == [3, "Pause"]


def test_a_resize_after_picking_a_robot_lays_the_page_out_again(page, until):
    width_px = page.evaluate("innerWidth")
    click(page, place(page, mark_of(2)))
    for new_px in (1000 if width_px > 1000 else 844, 1756 - width_px, width_px):
        page.set_viewport_size({"width": new_px, "height": 800})
        fitted = f"""innerWidth === {new_px} && [...document.querySelectorAll('.plot')].every(
            frame => frame.querySelector('svg').clientWidth === frame.clientWidth)"""
        until(lambda fitted=fitted: page.evaluate(fitted))
        drawn, words = box(page, "#map svg"), box(page, "#finding")
        assert drawn["right"] <= words["left"] or drawn["bottom"] <= words["top"]
        assert page.evaluate("document.documentElement.scrollWidth") <= new_px
    assert page.evaluate("robot.selectedIndex") == 2


def test_the_charts_zoom_together_and_back_and_keep_the_robot_and_the_moment(page, until):
    chosen, whole = page.evaluate(CHOSEN), page.evaluate(ZOOMED)
    start, end = (place(page, "#timeline .hm image", across) for across in (0.25, 0.75))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()
    until(lambda: page.evaluate(ZOOMED)[1] != whole[1])
    assert page.evaluate(ZOOMED) == [pytest.approx([7.5, 22.5], abs=0.5)] * 2
    assert page.evaluate(CHOSEN) == chosen
    page.mouse.dblclick(*end)
    until(lambda: page.evaluate(ZOOMED) == whole)
    assert page.evaluate(CHOSEN) == chosen


def test_the_timelines_first_row_takes_a_click_at_its_far_end(page):
    page.evaluate("show({robot: 4}).then(pause)")
    click(page, place(page, "#timeline .hm image", 0.96, 0.1))
    assert page.evaluate("[view.robot, clock.value]") == [0, "28.5 s"]


def test_an_outage_in_the_opening_is_a_link_to_its_moment(page, until):
    words = page.evaluate("document.querySelector('#story a').textContent")
    first = "document.querySelector('#story a').getClientRects()[0].toJSON()"  # it may be wrapped
    box(page, "#story a", scroll=True)
    page.evaluate("show({frame: 59, robot: (run.outages[0].robot + 1) % 5}).then(pause)")
    click(page, [page.evaluate(first)[axis] + 5 for axis in "xy"])
    told = f"{words.split()[0]} is below its QoS."
    until(lambda: page.evaluate("verdict.textContent").endswith(told))
    assert abs(box(page, "#controls")["top"]) < 2


def test_nothing_is_cut_off(page):
    overflowing = """[...document.querySelectorAll('html, section, .cards p, .scrolls')]
        .filter(each => each.scrollWidth > each.clientWidth).map(each => each.textContent)"""
    outside = """[...document.querySelectorAll('.plot text')].filter(text => {
        const [own, frame] = [text, text.closest('.plot')].map(e => e.getBoundingClientRect());
        return !text.closest('.scatterlayer') && (own.left < frame.left || own.right > frame.right);
    }).map(text => text.textContent)"""
    assert page.evaluate(overflowing) == page.evaluate(outside) == []
    assert box(page, "#slider")["width"] > 300


def test_on_a_touch_screen_a_swipe_over_a_plot_scrolls_and_a_tap_picks(chromium, folder, until):
    with chromium(folder, 390, has_touch=True, is_mobile=True) as page:
        page.touchscreen.tap(*place(page, mark_of(3)))
        until(lambda: page.evaluate("view.robot") == 3)
        screen = page.context.new_cdp_session(page)
        for plot in ("#map", "#timeline"):
            (x, y), top_px = place(page, plot), page.evaluate("scrollY")
            for kind, up_px in (("Start", 0), ("Move", 50), ("Move", 100), ("End", None)):
                points = [] if up_px is None else [{"x": x, "y": y - up_px}]
                touch = {"type": f"touch{kind}", "touchPoints": points}
                screen.send("Input.dispatchTouchEvent", touch)
            until(lambda top_px=top_px: page.evaluate("scrollY") > top_px + 30)
