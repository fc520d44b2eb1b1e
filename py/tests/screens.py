"""Helpers that use the explorer in a browser, as a person would."""

from playwright.sync_api import expect

HOSTILE = '</script><img src=x onerror="window.ran=1">'


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def row(page, name):
    return page.get_by_role("gridcell", name=name, exact=True).locator("..")


def tick(page, name):
    page.get_by_label(f"Tick {name}", exact=True).click()


def panel(page):
    return page.get_by_role("complementary")


def expect_status(page, text):
    expect(page.locator(".status-bar").get_by_role("status")).to_contain_text(text)


def search(page, text, count):
    """Searches the table, and waits until it has `count` entities."""
    page.get_by_label("Search names and prefixes").fill(text)
    expect(page.locator(".count")).to_contain_text(f"{count} entit")


def download(page, name):
    """Clicks a button, saves its download in the working folder, and returns the file's name."""
    with page.expect_download() as started:
        button(page, name).click()
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def wait_for_picture(canvas):
    """Waits for a network, and gives its picture."""
    expect(canvas).to_have_attribute("aria-busy", "false")
    return canvas.evaluate("canvas => canvas.toDataURL()")


def pixels_with_color(canvas, color):
    """The places at which a network has exactly this colour, such as `#ff0000`."""
    wait_for_picture(canvas)
    find = """(canvas, color) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const spots = [];
        for (let at = 0; at < data.length; at += 4) {
            if ((data[at] << 16 | data[at + 1] << 8 | data[at + 2]) === color) {
                spots.push({ x: at / 4 % canvas.width, y: Math.floor(at / 4 / canvas.width) });
            }
        }
        return spots;
    }"""
    return canvas.evaluate(find, int(color[1:], 16))


def click_node(canvas, color):
    """Clicks the one node that has this colour."""
    spots = pixels_with_color(canvas, color)
    canvas.click(position={axis: sum(spot[axis] for spot in spots) / len(spots) for axis in "xy"})
