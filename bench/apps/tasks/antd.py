"""A back office on Ant Design, judged by what the page has sent to its server."""

import re

from ..task import Task

CUSTOMERS = [{"name": f"Customer {n}", "email": f"c{n}@example.com", "plan": "Free"} for n in range(1, 46)]
PEOPLE = [f"{first} {last}" for first in ("Ada", "Alan", "Grace", "Linus") for last in ("Berg", "Hopper", "Okafor")]


class Antd(Task):
    application = "antd"

    def prepare(self):
        super().prepare()
        self.store("customers", CUSTOMERS)
        self.store("people", PEOPLE)


class PickOption900OfAVirtualList(Antd):
    """Set Product to Item 900 and Quantity to 12, and save."""

    path = "/antd#Stock"

    def is_done(self, answer):
        return self.load("saved") == {"product": "Item 900", "quantity": 12}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({"combobox": "Item 900", "spinbutton": 12}, 'button "Save')

    def agent_browser(self, a):
        a.open(self.url)
        a.click("combobox")
        a.send()
        a.see("get", "box", 'xpath=//*[text()="Item 5"]/..')
        height = float(a.pick(r"height\W+([\d.]+)"))
        a.do("find", "text", "Item 5", "hover")
        a.do("mouse", "wheel", round(895 * height))
        a.wait("Item 900")
        a.click_text("Item 900")
        a.fill({"spinbutton": 12})
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url)
        a.click("combobox")
        a.snapshot(boxes=True)
        height = int(a.pick(r'"Item 5".*box=.*,(\d+)]'))
        a.do("hover", target=a.ref('"Item 5"'))
        a.do("mouse_wheel", deltaX=0, deltaY=895 * height)
        a.click_text("Item 900")
        a.type("spinbutton", "12")
        a.click('button "Save')


class PickFromACascade(Antd):
    """Set Destination to Asia, Japan, Kyoto and Purpose to "Trade fair", and save."""

    path = "/antd#Trip"
    place = "Asia", "Japan", "Kyoto"

    def is_done(self, answer):
        return self.load("saved") == {"place": [*self.place], "purpose": "Trade fair"}

    def tabwarden(self, a):
        a.open(self.url)
        a.do("select_option", selector=a.ref('combobox "Destination'), path=self.place)
        a.form({'textbox "Purpose': "Trade fair"}, 'button "Save')

    def agent_browser(self, a):
        a.open(self.url)
        a.click('combobox "Destination')
        a.send()
        for name in self.place:
            a.click_text(name)
        a.fill({'textbox "Purpose': "Trade fair"})
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url)
        a.click('combobox "Destination')
        for name in self.place:
            a.click_text(name)
        a.type('textbox "Purpose', "Trade fair")
        a.click('button "Save')


class SetADateRange(Antd):
    """Set Dates to 2030-03-10 to 2030-04-02, and save."""

    path = "/antd#Trip"
    start, end = "2030-03-10", "2030-04-02"

    def is_done(self, answer):
        return self.load("saved") == {"dates": [self.start, self.end]}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({'textbox "Dates': self.start, 'textbox "End date': self.end}, 'button "Save')

    def agent_browser(self, a):
        a.open(self.url)
        a.fill({'textbox "Dates': self.start})
        a.press("Tab")
        a.fill({'textbox "End date': self.end})
        a.press("Enter")
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url)
        a.type('textbox "Dates', self.start, submit=True)
        a.type('textbox "End date', self.end, submit=True)
        a.click('button "Save')


class SetThreeSliders(Antd):
    """Set Discount to 35 and Price range to 30 to 80, switch Active on, and save."""

    path = "/antd#Pricing"
    # agent-browser's keys for each handle. A page key moves it by two steps, and the steps are 1 and 5.
    keys = ["PageUp"] * 12 + ["ArrowRight"], ["PageUp"], ["PageUp"] * 3

    def is_done(self, answer):
        return self.load("saved") == {"discount": 35, "prices": [30, 80], "active": True}

    def tabwarden(self, a):
        a.open(self.url)
        sliders = [{"selector": a.ref("slider", nth=nth), "value": value} for nth, value in enumerate([35, 30, 80])]
        a.do("fill_form", fields=[*sliders, {"selector": a.ref("switch"), "value": True}], submit=a.ref('button "Save'))

    def agent_browser(self, a):
        a.open(self.url)
        for nth, keys in enumerate(self.keys):
            a.do("focus", a.ref("slider", nth=nth))
            a.press(*keys)
        a.click("switch")
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url, boxes=True)
        # The range's rail is shown. The other one lies above it, at the height of its handle.
        left, width = (
            int(a.pick(rf"box={number},.*\n.*slider.*\n.*slider")) for number in (r"(\d+)", r"\d+,\d+,(\d+)")
        )
        tops = re.findall(r"slider .*box=\d+,(\d+)", a.answers[-1])
        for top, value in zip(tops, (35, 30, 80), strict=True):
            a.do("mouse_click_xy", x=left + width * value / 100, y=int(top) + 5)
        a.click("switch")
        a.click('button "Save')


class SearchAServerAndATree(Antd):
    """Set Reviewers to Grace Hopper and Alan Berg, and Team to Platform, which is under Engineering, and save."""

    path = "/antd#Review"
    people = "Grace Hopper", "Alan Berg"

    def is_done(self, answer):
        return self.load("saved") == {"reviewers": [*self.people], "team": "Platform"}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({'combobox "Reviewers': self.people, 'combobox "Team': "Platform"}, 'button "Save')

    def agent_browser(self, a):
        a.open(self.url)
        for name in self.people:
            a.fill({'combobox "Reviewers': name.split()[0]})
            a.wait(name)
            a.click_text(name)
        a.fill({'combobox "Team': "Platform"})
        a.send()
        a.click_text("Platform")
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url)
        for name in self.people:
            a.type('combobox "Reviewers', name.split()[0])
            a.click_text(name)
        a.type('combobox "Team', "Platform")
        a.click_text("Platform")
        a.click('button "Save')


class AddARecordInADialog(Antd):
    """Add the customer Acme, with the Email hi@acme.example, the Plan Enterprise and Yearly billing."""

    path = "/antd#Customers"

    def is_done(self, answer):
        added = {"name": "Acme", "email": "hi@acme.example", "plan": "Enterprise", "billing": "Yearly"}
        return self.load("customers") == [added, *CUSTOMERS]

    def tabwarden(self, a):
        a.open(self.url, "Customer 1")
        a.see("click", selector=a.ref("New customer"), observe=True)
        texts = {'textbox "Name': "Acme", 'textbox "Email': "hi@acme.example"}
        a.form({**texts, 'combobox "Plan': "Enterprise", 'radio "Yearly': True}, 'button "OK')

    def agent_browser(self, a):
        a.open(self.url, "Customer 1")
        a.click("New customer")
        a.look(["Yearly"], within="[role=dialog]")
        a.fill({'textbox "Name': "Acme", 'textbox "Email': "hi@acme.example"})
        a.click_text("Yearly")
        a.click('combobox "Plan')
        a.send()
        a.click_text("Enterprise")
        a.click('button "OK')

    def playwright(self, a):
        a.open(self.url, until=["Customer 1"])
        a.click("New customer")
        a.look(within="role=dialog")
        a.form({'textbox "Name': "Acme", 'textbox "Email': "hi@acme.example"})
        a.click_text("Yearly")
        a.click('combobox "Plan')
        a.click_text("Enterprise")
        a.click('button "OK')


class DeleteARowOnPage3(Antd):
    """The list begins with Customer 1. Delete Customer 23."""

    path = "/antd#Customers"

    def is_done(self, answer):
        return self.load("customers") == CUSTOMERS[:22] + CUSTOMERS[23:]

    def tabwarden(self, a):
        a.open(self.url, "Customer 1")
        a.see("click", selector=a.ref('button "Page 3'), observe=True)
        a.see("click", selector=a.ref('button "delete', after="Customer 23"), observe=True)
        a.do("click", selector=a.ref('button "OK'))

    def agent_browser(self, a):
        a.open(self.url, "Customer 1")
        a.click('button "Page 3')
        a.look(["Customer 23"], within="table")
        a.click('button "delete', after="Customer 23")
        a.look(['"OK"'])
        a.click('button "OK')

    def playwright(self, a):
        a.open(self.url, until=["Customer 1"])
        a.click('button "Page 3')
        a.look(within="role=row[name=/Customer 23/]")
        a.click('img "delete')
        a.see("find", regex=r"/button \"(OK|Yes|Confirm)/i")
        a.click('button "OK')
