"""March 2030 in FullCalendar, judged by the events that the page has sent to its server."""

from ..task import Task

DAYS = {"Planning": 4, "Design review": 12, "Release": 15, "Retrospective": 26}
EVENTS = [{"title": title, "start": f"2030-03-{day:02}"} for title, day in DAYS.items()]


class Calendar(Task):
    application, path = "calendar", "/calendar"

    def prepare(self):
        self.store("events", EVENTS)

    def is_done(self, answer):
        wanted = dict([*((event["title"], event["start"]) for event in EVENTS), self.change])
        return sorted((event["title"], event["start"]) for event in self.load("events")) == sorted(wanted.items())


class MoveAnEvent(Calendar):
    """Move Design review to March 21, 2030."""

    change = "Design review", "2030-03-21"

    def tabwarden(self, a):
        a.open(self.url, "Design review")
        a.do("drag", **{"from": a.ref("Design review"), "to": a.ref("March 21")})

    def agent_browser(self, a):
        a.open(self.url, "Design review")
        a.do("drag", 'xpath=//*[text()="Design review"]', a.ref("March 21"))

    def playwright(self, a):
        a.open(self.url, until=["Design review"])
        a.do("drag", startTarget='text="Design review"', endTarget=a.ref("March 21"))


class AddAnEventNextMonth(Calendar):
    """The calendar shows March. Add the event Offsite on April 17, 2030."""

    change = "Offsite", "2030-04-17"

    def tabwarden(self, a):
        a.open(self.url, "March")
        a.do("click", selector=a.ref("Next month"))
        a.see("click", selector='text="17"')
        a.do("dialog", accept=True, promptText="Offsite")

    def agent_browser(self, a):
        a.open(self.url, "March")
        a.click('button "Next')
        a.click_text("17")
        a.send()
        a.do("dialog", "accept", "Offsite")

    def playwright(self, a):
        a.open(self.url, until=["March"])
        a.click('button "Next')
        a.click_text("17")
        a.do("handle_dialog", accept=True, promptText="Offsite")
