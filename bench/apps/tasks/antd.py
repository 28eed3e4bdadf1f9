"""A back office on Ant Design, judged by what the page has sent to its server."""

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


class SetADateRange(Antd):
    """Set Dates to 2030-03-10 to 2030-04-02, and save."""

    path = "/antd#Trip"
    start, end = "2030-03-10", "2030-04-02"

    def is_done(self, answer):
        return self.load("saved") == {"dates": [self.start, self.end]}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({'textbox "Dates': self.start, 'textbox "End date': self.end}, 'button "Save')


class SetThreeSliders(Antd):
    """Set Discount to 35 and Price range to 30 to 80, switch Active on, and save."""

    path = "/antd#Pricing"

    def is_done(self, answer):
        return self.load("saved") == {"discount": 35, "prices": [30, 80], "active": True}

    def tabwarden(self, a):
        a.open(self.url)
        sliders = [{"selector": a.ref("slider", nth=nth), "value": value} for nth, value in enumerate([35, 30, 80])]
        a.do("fill_form", fields=[*sliders, {"selector": a.ref("switch"), "value": True}], submit=a.ref('button "Save'))


class SearchAServerAndATree(Antd):
    """Set Reviewers to Grace Hopper and Alan Berg, and Team to Platform, which is under Engineering, and save."""

    path = "/antd#Review"
    people = "Grace Hopper", "Alan Berg"

    def is_done(self, answer):
        return self.load("saved") == {"reviewers": [*self.people], "team": "Platform"}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({'combobox "Reviewers': self.people, 'combobox "Team': "Platform"}, 'button "Save')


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
