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
        a.open(self.url, self.labels[-1], until=self.labels)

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


class PickOption900AndTwoTags(Streamlit):
    """Set City to City 900 and Tags to red and blue, and Save."""

    labels = "City", "Tags", "Save"

    def is_done(self, answer):
        return self.has_saved(city="City 900", tags=["red", "blue"])

    def tabwarden(self, a):
        self.open(a)
        a.form({'combobox "City': "City 900", 'combobox "Tags': ["red", "blue"]}, 'button "Save"')


class FilterAndReadAFigure(Streamlit):
    """With Region West and Year 2029, what is the Revenue of West in 2029?"""

    path = "/sales"
    labels = "Year", "Region"

    def prepare(self):
        self.store("revenues", REVENUES)

    def is_done(self, answer):
        return answer == str(REVENUES["West"]["2029"])

    def tabwarden(self, a):
        self.open(a)
        a.form({'combobox "Region': "West", 'radio "2029': True}, observe=True)
        a.send()
        return a.pick(r"West in 2029\D+(\d+)")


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
