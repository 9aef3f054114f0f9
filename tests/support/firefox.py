"""Firefox, through Marionette, its own form of WebDriver, since Debian has no geckodriver."""
import json
import os
import socket
import subprocess

from selenium import webdriver

from support.browser import Browser
from support.service import PATIENCE, wait_for

PREFERENCES = {
    "marionette.port": 0,
    # With no names to look up and no proxy, it reaches nothing but the tests' own servers.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "devtools.jsonview.enabled": False,
    "dom.events.testing.asyncClipboard": True,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}

# Selenium's commands, by Marionette's names.
COMMANDS = {
    "newSession": "NewSession", "get": "Navigate", "getCurrentUrl": "GetCurrentURL",
    "getTitle": "GetTitle", "goBack": "Back", "goForward": "Forward", "refresh": "Refresh",
    "findElements": "FindElements", "clickElement": "ElementClick",
    "getElementText": "GetElementText", "getElementProperty": "GetElementProperty",
    "w3cExecuteScript": "ExecuteScript", "actions": "PerformActions",
    "screenshot": "TakeScreenshot", "getCookies": "GetCookies", "getPageSource": "GetPageSource",
}


class Marionette:
    """Stands in for Selenium's connection to a driver. A message is LENGTH:JSON."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.incoming = self.socket.makefile("rb")
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.incoming.read(1) or b":", b":"))
        return json.loads(self.incoming.read(int(length)))

    def call(self, name, /, **parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()

        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def execute(self, command, parameters):
        if command == "newSession":
            parameters = {"acceptInsecureCerts": True}
        return self.call(f"WebDriver:{COMMANDS[command]}", **parameters)


class Firefox(Browser):
    def __init__(self, profile):
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env=os.environ | {"HOME": str(profile), "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        port = profile / "MarionetteActivePort"
        self.marionette = Marionette(int(wait_for(lambda: port.exists() and port.read_text())))
        self.driver = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())

    def own_script(self, source, *arguments):
        """Runs in Firefox's window, not in the page."""
        self.marionette.call("Marionette:SetContext", value="chrome")
        try:
            return self.script(source, *arguments)
        finally:
            self.marionette.call("Marionette:SetContext", value="content")

    def quit(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def save_files_in(self, folder):
        self.own_script("Services.prefs.setStringPref('browser.download.dir', arguments[0])",
                        str(folder))

    def forget_cookies(self):
        """One by one, as clearing them all would clear the tab's storage too."""
        self.own_script("for (const { host, name, path, originAttributes } of"
                        " Services.cookies.cookies)"
                        " Services.cookies.remove(host, name, path, originAttributes)")

    def resize(self, width, height):
        """Of the page alone, as no window gets as narrow as a phone."""
        self.marionette.call("WebDriver:SetWindowRect", width=max(width, 600), height=height + 150)
        self.own_script("Object.assign(gBrowser.selectedBrowser.style, arguments[0])",
                        {"maxWidth": f"{width}px", "maxHeight": f"{height}px"})
        self.until(lambda: self.script("return innerWidth") == width)

    def prefer(self, scheme):
        self.own_script("Services.prefs.setIntPref(...arguments)",
                        "layout.css.prefers-color-scheme.content-override", int(scheme == "light"))

    def console(self):
        return self.own_script("""
            const errors = Services.console.getMessageArray().filter((message) =>
                message instanceof Ci.nsIScriptError && message.sourceName.startsWith("http") &&
                message.flags === Ci.nsIScriptError.errorFlag);
            Services.console.reset();
            return errors.map((error) => error.message);
        """)
