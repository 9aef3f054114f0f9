"""A headless browser, used as a person would use it."""
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By

from support.service import wait_for

WIDE = (1360, 900)


class Browser:
    """Elements are named by CSS selectors, and waited for.

    chromium.py and firefox.py each add `driver`, and what WebDriver has no command for.
    """

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def reset(self, downloads):
        """Makes it as new, but for where it saves files."""
        self.downloads = downloads
        self.excused = []
        self.save_files_in(downloads)
        self.forget_cookies()
        self.resize(*WIDE)
        self.prefer("light")

    def sign_in(self, server, path="/"):
        self.url = server.url.rstrip("/")
        self.open(f"{path}#token={server.admin}")

    def open(self, path):
        self.driver.get(self.url + path)
        self.find("main:not([aria-busy]) h1")

    @property
    def path(self):
        return self.driver.current_url.removeprefix(self.url)

    def until(self, condition):
        """The first true value of condition(), which may meet elements that were just replaced."""
        def attempt():
            try:
                return condition()
            except StaleElementReferenceException:
                return None

        try:
            return wait_for(attempt)
        except AssertionError:
            raise AssertionError(f"waited in vain at {self.path}: {self.texts('body')}") from None

    def find(self, selector):
        return self.until(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        """Of what is visible now, without waiting."""
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter(node => node.checkVisibility())"
                           ".map(node => node.innerText ?? node.textContent)", selector)

    def rows(self, selector):
        return [[cell.strip() for cell in row.split("\t")]
                for row in self.texts(f"{selector} tbody tr")]

    def sees(self, text, within="body"):
        self.until(lambda: any(text in shown for shown in self.texts(within)))

    def click(self, name, within="body"):
        """Clicks the button, link or summary whose label or text starts so."""
        def attempt():
            found = self.script(
                "return [...document.querySelectorAll(`${arguments[1]} :is(a, button, summary)`)]"
                ".find(node => (node.ariaLabel ?? node.innerText).startsWith(arguments[0]))",
                name, within)
            if found:
                found.click()
            return found

        self.until(attempt)

    def double_click(self, selector):
        element = self.find(selector)
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        webdriver.ActionChains(self.driver, duration=0).double_click(element).perform()

    def choose(self, selector, value):
        self.until(lambda: self.find(f"{selector} option[value='{value}']").click() or True)

    def fill(self, selector, text):
        """Replaces a field's text at one stroke, as pasting does."""
        self.until(lambda: self.script(
            "arguments[0].focus(); arguments[0].select();"
            "document.execCommand('insertText', false, arguments[1]); return true",
            self.find(selector), text))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.script("const node = document.activeElement;"
                           "return node.ariaLabel || node.id || node.name || node.innerText")

    def clipboard(self):
        return self.script("return navigator.clipboard.readText()")

    def downloaded(self, name):
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size > 0)
        return path

    def complaints(self):
        """What the console has shown since the last call, but for what has been excused."""
        return [line for line in self.console()
                if not any(words in line for words in self.excused)]

    def excuse(self, *failures):
        """Lets requests fail with these statuses, or with these words of the console's."""
        self.excused += [f"status of {failure}" if isinstance(failure, int) else failure
                         for failure in failures]
