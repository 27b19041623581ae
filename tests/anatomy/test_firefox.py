"""Run with `-m firefox`, and with firefox and geckodriver on the PATH."""

import shutil
from urllib.parse import urlencode

import pytest
from PIL import Image, ImageChops

from tests.anatomy.reading import Readable, about
from tests.browser.driver import PATIENCE_SECONDS, wait_until
from textcnn.charts.anatomy.handout import handout
from textcnn.classifier import Classifier

pytestmark = pytest.mark.firefox
SENTENCE = "wba really good wce"


@pytest.fixture
def firefox(tmp_path):
    from selenium import webdriver

    # Left to find a driver, selenium would download one.
    driver = shutil.which("geckodriver")
    assert driver, "needs geckodriver on the PATH"
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as window:
        window.set_window_size(1400, 1000)
        window.implicitly_wait(PATIENCE_SECONDS)
        yield window


@pytest.mark.parametrize("place", ["app", "handout"])
def test_the_picture_and_its_png(firefox, server, trained, reviews, tmp_path, place):
    from selenium.webdriver import ActionChains, Keys

    run = trained(reviews, dim=64)
    truth, file = Readable(run, SENTENCE), tmp_path / "handout.html"
    file.write_text(handout(Classifier(run), [SENTENCE]), encoding="utf-8")
    query = urlencode({"run": run.id, "sentence": SENTENCE})
    firefox.get(f"{server.url}/anatomy?{query}" if place == "app" else file.as_uri())

    def find(selector):
        return firefox.find_elements("css selector", f".lab-anatomy {selector}")

    def numbers(selector):
        return [float(each.text.replace("−", "-")) for each in find(f"{selector} text")]

    assert numbers("[data-logit]") == about(truth.logits)
    ActionChains(firefox).send_keys(Keys.ARROW_RIGHT).perform()
    assert "window 1 of" in find("[data-title]")[0].text
    cell = find("[data-pooled]")[-1]
    ActionChains(firefox).move_to_element(cell).perform()
    pooled = truth.pooled[int(cell.get_attribute("data-pooled"))]
    assert numbers("[data-term=pooled]") == about(pooled, 6e-4)

    find("[aria-label='Download as a picture']")[0].click()
    png, screen = tmp_path / "anatomy.png", tmp_path / "screen.png"
    wait_until(lambda: png.exists() and png.read_bytes().endswith(b"IEND\xaeB`\x82"))
    find(".lab-anatomy-canvas svg")[0].screenshot(str(screen))
    with Image.open(png) as saved, Image.open(screen) as shown:
        inside = saved.crop((30, 30, saved.width - 30, saved.height - 30))
        first, second = (each.convert("L").resize((100, 50), Image.BOX) for each in (inside, shown))
    assert first.getextrema()[0] < 200
    assert ImageChops.difference(first, second).getextrema()[1] < 40
