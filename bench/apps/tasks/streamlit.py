"""A Streamlit application, judged by what its server has got."""

from ..task import Task

REVENUES = {
    region: {str(year): (year * 7919 + len(region) * 104729 + ord(region[0])) % 90001 for year in (2027, 2028, 2029)}
    for region in ("North", "South", "East", "West")
}


class Streamlit(Task):
    application = server = "streamlit"

    # The task's words for the widgets. Each kind of widget is loaded by itself, so they come in any order.
    labels = ()

    def open(self, a):
        a.open(self.url, self.labels[-1], until=[f'"{label}' for label in self.labels[:-1]])

    def has_saved(self, **wanted):
        return wanted.items() <= (self.load("saved") or {}).items()


class FillAFormWithASlider(Streamlit):
    """Set Name to Ada, Threshold to 65, Count to 7 and Notes to two given lines, tick Agree, and Save."""

    notes = "a\n  b"
    labels = "Name", "Threshold", "Count", "Notes", "Agree", "Save"

    def is_done(self, answer):
        return self.has_saved(name="Ada", threshold=65, count=7, notes=self.notes, agree=True)

    def tabwarden(self, a):
        self.open(a)
        values = {'textbox "Name': "Ada", "slider": 65, "spinbutton": 7, 'textbox "Notes': self.notes, "checkbox": True}
        a.form(values, 'button "Save"')

    def agent_browser(self, a):
        self.open(a)
        a.fill({'textbox "Name': "Ada", "spinbutton": 7, 'textbox "Notes': self.notes})
        a.do("focus", a.ref("slider"))
        a.press(*["PageUp"] * 5, *["ArrowRight"] * 5)
        a.click('LabelText "Agree')
        a.click('button "Save"')

    def playwright(self, a):
        self.open(a)
        a.form({'textbox "Name': "Ada", "spinbutton": 7, 'textbox "Notes': self.notes, "slider": 64})
        # A filled slider shows its value, but the server gets it only after a key.
        a.press("ArrowRight")
        a.click_text("Agree")
        a.click_text("Save")


class PickOption900AndTwoTags(Streamlit):
    """Set City to City 900 and Tags to red and blue, and Save."""

    labels = "City", "Tags", "Save"
    searches = ('combobox "City', "City 900"), ('combobox "Tags', "red"), ('combobox "Tags', "blue")

    def is_done(self, answer):
        return self.has_saved(city="City 900", tags=["red", "blue"])

    def tabwarden(self, a):
        self.open(a)
        a.form({'combobox "City': "City 900", 'combobox "Tags': ["red", "blue"]}, 'button "Save"')

    def agent_browser(self, a):
        self.open(a)
        for words, value in self.searches:
            a.fill({words: value})
            a.do("find", "role", "option", "click", "--name", value, "--exact")
        a.press("Escape")
        a.wait_for_list_to_close()
        a.click('button "Save"')

    def playwright(self, a):
        self.open(a)
        for words, value in self.searches:
            a.type(words, value)
            a.do("click", target=f'role=option[name="{value}"]')
        a.press("Escape")
        a.click_text("Save")


class FilterAndReadAFigure(Streamlit):
    """With Region West and Year 2029, what is the Revenue of West in 2029?"""

    path = "/sales"
    labels = "2029", "Region", "Revenue"

    def prepare(self):
        self.store("revenues", REVENUES)

    def is_done(self, answer):
        return answer == str(REVENUES["West"]["2029"])

    def tabwarden(self, a):
        self.open(a)
        a.form({'combobox "Region': "West", 'radio "2029': True}, observe=True)
        a.send()
        return a.pick(r"West in 2029\D+(\d+)")

    def agent_browser(self, a):
        self.open(a)
        a.click('LabelText "2029')
        a.fill({'combobox "Region': "West"})
        a.press("Enter")
        a.wait("West in 2029")
        a.see("get", "text", a.ref('main "'))
        return a.pick(r"of West in 2029\D+(\d+)")

    def playwright(self, a):
        self.open(a)
        a.click_text("2029")
        a.type('combobox "Region', "West", submit=True)
        a.look(["West in 2029"], within="role=main")
        return a.pick(r'West in 2029\n.*: "(\d+)')


class AskInAChat(Streamlit):
    """Tell Support "My order is late". What ticket does it give?"""

    path = "/support"
    question = "My order is late"

    def prepare(self):
        super().prepare()
        self.store("ticket", "T-4821")

    def is_done(self, answer):
        return answer == "T-4821" and self.load("saved") == self.question

    def tabwarden(self, a):
        a.see("navigate", url=self.url, observe=True)
        a.do("fill", selector=a.ref("textbox"), value=self.question)
        a.see("send_keys", keys="Enter", observe=True)
        return a.pick(r"ticket is ([\w-]+)")

    def agent_browser(self, a):
        a.open(self.url, "Support", until=["textbox"])
        a.fill({"textbox": self.question})
        a.press("Enter")
        a.wait("ticket")
        a.see("find", "text", "ticket", "text")
        return a.pick(r"ticket is ([\w-]+)")

    def playwright(self, a):
        a.open(self.url, "Support", until=["textbox"])
        a.type("textbox", self.question, submit=True)
        a.look(["ticket"], within="role=main")
        return a.pick(r"ticket is ([\w-]+)")
