"""One headless Chromium, whose windows stand for a TV and for phones."""

import json
import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from harness import qr
from harness.programs import environment, wait_until

TV = {"width": 1280, "height": 720, "mobile": False}
PHONE = {"width": 320, "height": 568, "mobile": True}

_FIND_BUTTON = """
const [label] = arguments;
const within = document.querySelector("dialog") ? "dialog " : "";
const button = [...document.querySelectorAll(`${within}button`)]
  .filter((each) => each.textContent.includes(label))
  .sort((a, b) => a.textContent.length - b.textContent.length)[0];
if (button?.matches("[aria-disabled=true], :disabled")) return;
button?.scrollIntoView({block: "center"});
const box = button?.getBoundingClientRect();
return box && {x: box.x + box.width / 2, y: box.y + box.height / 2};"""

# The page times the second tap itself, so that a slow machine does not make it later.
_TAP_AGAIN = """
const [{x, y}, seconds] = arguments;
window.owesTap = true;
addEventListener("click", () => setTimeout(() => {
  document.elementFromPoint(x, y)?.closest("button")?.click();
  window.owesTap = false;
}, seconds * 1000), {capture: true, once: true});"""

_FIND_HIDDEN = """
return [...document.querySelectorAll(arguments[0])].filter((each) => {
  const box = each.getBoundingClientRect();
  const top = document.elementFromPoint(box.x + box.width / 2, box.bottom - 2);
  return box.top < 0 || box.right > innerWidth || each.scrollWidth > each.clientWidth + 1
    || !(each.contains(top) || top?.contains(each));
}).map((each) => each.textContent);"""


_NOTE_FAULTS = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(`${event.reason}`));
addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));"""

_AXE = """
const done = arguments[0];
axe.run({resultTypes: ["violations"]}).then(({violations}) => done(violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .map(({id, nodes}) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)));"""


def start_chromium():
    """Every host name leads to this machine, and none of them is a secure origin."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--mute-audio",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-background-timer-throttling", "--disable-renderer-backgrounding",
                 "--disable-dev-shm-usage", "--no-proxy-server", "--hide-scrollbars",
                 "--host-resolver-rules=MAP * 127.0.0.1",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    return webdriver.Chrome(service=Service(shutil.which("chromedriver"), env=environment()),
                            options=options)


class Page:
    """A window. Its pictures go to `folder`."""

    def __init__(self, driver, device, url, folder, language="en-US"):
        self._driver = driver
        self._folder = folder
        # The seconds between the two taps of each press. None: one tap.
        self.double_tap = None
        driver.switch_to.new_window("window")
        self._window = driver.current_window_handle
        self.resize(device)
        self.command("Emulation.setUserAgentOverride", userAgent="Chromium",
                     acceptLanguage=language)
        self.command("Emulation.setFocusEmulationEnabled", enabled=True)
        self.command("Page.addScriptToEvaluateOnNewDocument", source=_NOTE_FAULTS)
        driver.get(url)

    def command(self, name, **parameters):
        """One of the DevTools protocol's."""
        return self.driver.execute_cdp_cmd(name, parameters)

    def resize(self, device):
        self.command("Emulation.setDeviceMetricsOverride", **device, deviceScaleFactor=1)

    def close(self):
        """Returns the page's uncaught errors, and what its security policy refused."""
        if self._window not in self._driver.window_handles:
            return []
        faults = self.script("return window.faults ?? []")
        self.driver.close()
        self._driver.switch_to.window(self._driver.window_handles[0])
        return faults

    @property
    def driver(self):
        self._driver.switch_to.window(self._window)
        return self._driver

    def script(self, code):
        return self.driver.execute_script(code)

    def find(self, selector, text=""):
        """Waits for a visible element that has `text` in it."""
        def look():
            try:
                return next((each for each in self.driver.find_elements(By.CSS_SELECTOR, selector)
                             if each.is_displayed() and text in each.text), None)
            except StaleElementReferenceException:
                return None
        return self.wait(look, f"{selector} with {text!r}")

    def wait(self, condition, what="a condition"):
        try:
            return wait_until(condition, what=what)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.text()}\n{self.script('return window.faults')}")

    def text(self, selector="body"):
        return self.script(f"return document.querySelector({json.dumps(selector)})?.innerText")

    def value(self, selector):
        return self.script(f"return document.querySelector({json.dumps(selector)})?.value")

    def has(self, selector):
        return self.script(f"return document.querySelector({json.dumps(selector)}) !== null")

    def type(self, text):
        """Into whatever has the focus."""
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, label):
        """Taps a button once it takes taps. With `double_tap`, it taps that spot again."""
        spot = self.wait(lambda: self.driver.execute_script(_FIND_BUTTON, label),
                         f"a button {label!r}")
        if self.double_tap is not None:
            self.driver.execute_script(_TAP_AGAIN, spot, self.double_tap)
        self.tap(spot)
        wait_until(lambda: self.double_tap is None or not self.script("return window.owesTap"))
        return spot

    def tap(self, spot):
        for kind in ("mousePressed", "mouseReleased"):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                        {"type": kind, "button": "left", "clickCount": 1, **spot})

    def press_in_menu(self, *labels):
        for label in ("More", *labels, "Yes"):
            self.press(label)

    def hidden(self, selector):
        """The text of the elements that are off the screen, or are cut short."""
        return self.driver.execute_script(_FIND_HIDDEN, selector)

    def fill(self, selector, text):
        field = self.find(selector)
        if field.tag_name == "select":
            Select(field).select_by_value(text)
        else:
            field.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def serious_faults(self, axe):
        """What axe-core, whose source is `axe`, finds."""
        self.end_animations()
        if not self.script("return 'axe' in window"):
            self.command("Runtime.evaluate", expression=axe)
        return self.driver.execute_async_script(_AXE)

    def end_animations(self):
        self.script("""for (const each of document.getAnimations())
                         if (each.effect.getTiming().iterations !== Infinity) each.finish();""")

    def picture(self, name):
        self.end_animations()
        assert self.script("return document.documentElement.scrollWidth <= innerWidth")
        path = self._folder / f"{name}.png"
        self.driver.save_screenshot(path)
        return path

    def scan(self, name, selector=".qr"):
        """What a phone's camera would read off the screen."""
        self.find(selector)
        return qr.scan(self.picture(name))
