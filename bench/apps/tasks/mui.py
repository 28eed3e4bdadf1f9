"""An account area on MUI, judged by what the page has sent to its server."""

from ..task import Task

MEMBERS = [{"name": name, "status": "Active"} for name in ("Ada", "Alan", "Barbara", "Edsger", "Grace", "Ken", "Linus")]


class Mui(Task):
    application = "mui"


class FillAProfile(Mui):
    """Set Full name to Ada Berg, Role to Editor, Country to Guinea, Skills to Python and SQL, and Weekly digest on."""

    path = "/mui#Profile"

    def is_done(self, answer):
        chosen = {"role": "Editor", "country": "Guinea", "skills": ["Python", "SQL"]}
        return self.load("saved") == {"name": "Ada Berg", **chosen, "digest": True}

    def tabwarden(self, a):
        a.open(self.url)
        lists = {'combobox "Role': "Editor", 'combobox "Country': "Guinea", 'combobox "Skills': ["Python", "SQL"]}
        a.form({'textbox "Full name': "Ada Berg", **lists, "switch": True}, 'button "Save')


class SetASliderAndARating(Mui):
    """Set Likely to recommend to 85, Service to 4 Stars and Comment to "Quick", and send."""

    path = "/mui#Feedback"

    def is_done(self, answer):
        return self.load("saved") == {"likely": 85, "stars": 4, "comment": "Quick"}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({"slider": 85, 'radio "4 Stars': True, 'textbox "Comment': "Quick"}, 'button "Send')


class GoThroughAWizard(Mui):
    """Order to 1 Storgata, Oslo, Norway, with Express shipping."""

    path = "/mui#Checkout"

    def is_done(self, answer):
        address = {"street": "1 Storgata", "city": "Oslo", "country": "Norway"}
        return self.load("saved") == {**address, "shipping": "Express", "terms": True}

    def tabwarden(self, a):
        a.open(self.url)
        address = {'textbox "Street': "1 Storgata", 'textbox "City': "Oslo", 'combobox "Country': "Norway"}
        a.form(address, 'button "Next', observe=True)
        a.send()
        a.form({'radio "Express': True}, 'button "Next', observe=True)
        a.send()
        a.form({"checkbox": True}, 'button "Place order')


class UseARowMenuAndConfirm(Mui):
    """Suspend the member Grace."""

    path = "/mui#Members"

    def prepare(self):
        self.store("members", MEMBERS)

    def is_done(self, answer):
        return self.load("members") == [*MEMBERS[:4], {"name": "Grace", "status": "Suspended"}, *MEMBERS[5:]]

    def tabwarden(self, a):
        a.open(self.url, "Grace", interactive=False)
        a.see("click", selector=a.ref('button "more', after="Grace"), observe=True)
        a.see("click", selector=a.ref('menuitem "Suspend'), observe=True)
        a.do("click", selector=a.ref('button "Agree'))
