"""An account area on MUI, judged by what the page has sent to its server."""

from ..task import Task

MEMBERS = [{"name": name, "status": "Active"} for name in ("Ada", "Alan", "Barbara", "Edsger", "Grace", "Ken", "Linus")]


class Mui(Task):
    application = "mui"


class FillAProfile(Mui):
    """Set Full name to Ada Berg, Role to Editor, Country to Guinea, Skills to Python and SQL, and Weekly digest on."""

    path = "/mui#Profile"
    searches = ('combobox "Country', "Guinea"), ('combobox "Skills', "Python"), ('combobox "Skills', "SQL")

    def is_done(self, answer):
        chosen = {"role": "Editor", "country": "Guinea", "skills": ["Python", "SQL"]}
        return self.load("saved") == {"name": "Ada Berg", **chosen, "digest": True}

    def tabwarden(self, a):
        a.open(self.url)
        lists = {'combobox "Role': "Editor", 'combobox "Country': "Guinea", 'combobox "Skills': ["Python", "SQL"]}
        a.form({'textbox "Full name': "Ada Berg", **lists, "switch": True}, 'button "Save')

    def agent_browser(self, a):
        a.open(self.url)
        a.fill({'textbox "Full name': "Ada Berg"})
        for words, value in self.searches:
            a.fill({words: value})
            a.click_text(value)
        a.click("switch")
        a.click('combobox "Role')
        a.send()
        a.click_text("Editor")
        a.wait_for_list_to_close()
        a.click('button "Save')

    def playwright(self, a):
        a.open(self.url)
        a.form({'textbox "Full name': "Ada Berg", "switch": True})
        a.click('combobox "Role')
        a.click_text("Editor")
        for words, value in self.searches:
            a.type(words, value)
            a.click_text(value)
        a.click('button "Save')


class SetASliderAndARating(Mui):
    """Set Likely to recommend to 85, Service to 4 Stars and Comment to "Quick", and send."""

    path = "/mui#Feedback"

    def is_done(self, answer):
        return self.load("saved") == {"likely": 85, "stars": 4, "comment": "Quick"}

    def tabwarden(self, a):
        a.open(self.url)
        a.form({'slider "Likely': 85, 'radio "4 Stars': True, 'textbox "Comment': "Quick"}, 'button "Send')

    def agent_browser(self, a):
        a.open(self.url)
        # `fill` reports success on this slider, and leaves it at 50.
        a.do("focus", a.ref("slider"))
        a.press("End", "PageDown", *["ArrowLeft"] * 5)
        a.do("focus", a.ref('radio "4 Stars'))
        a.press("Space")
        a.fill({'textbox "Comment': "Quick"})
        a.click('button "Send')

    def playwright(self, a):
        a.open(self.url)
        a.form({"slider": 85, 'textbox "Comment': "Quick"})
        a.click("generic", after='radio "3 Stars')
        a.click('button "Send')


class GoThroughAWizard(Mui):
    """Order to 1 Storgata, Oslo, Norway, with Express shipping."""

    path = "/mui#Checkout"

    def is_done(self, answer):
        address = {"street": "1 Storgata", "city": "Oslo", "country": "Norway"}
        return self.load("saved") == {**address, "shipping": "Express", "terms": True}

    def tabwarden(self, a):
        a.open(self.url)
        address = {'textbox "Street': "1 Storgata", 'textbox "City': "Oslo", 'combobox "Country': "Norway"}
        a.form(address, 'button "Next')
        a.do("click", selector='text="Express"')
        a.see("click", selector=a.ref('button "Next'), observe=True)
        a.form({"checkbox": True}, 'button "Place order')

    def agent_browser(self, a):
        a.open(self.url)
        a.fill({'textbox "Street': "1 Storgata", 'textbox "City': "Oslo"})
        a.click('combobox "Country')
        a.send()
        a.click_text("Norway")
        a.wait_for_list_to_close()
        a.click('button "Next')
        a.click_text("Express")
        a.click('button "Next')
        a.look(within="main")
        a.click("checkbox")
        a.click('button "Place order')

    def playwright(self, a):
        a.open(self.url)
        a.form({'textbox "Street': "1 Storgata", 'textbox "City': "Oslo"})
        a.click('combobox "Country')
        a.click_text("Norway")
        a.click('button "Next')
        a.click_text("Express")
        a.click('button "Next')
        a.look(within="main")
        a.click("checkbox")
        a.click('button "Place order')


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

    def agent_browser(self, a):
        a.open(self.url, "Grace")
        a.click('button "more', after='cell "Grace')
        a.look(["Suspend"], within="[role=menu]")
        a.click('menuitem "Suspend')
        a.look(["Agree"], within="[role=dialog]")
        a.click('button "Agree')

    def playwright(self, a):
        a.open(self.url, until=["Grace"])
        a.click('button "more', after='cell "Grace')
        a.look(within="role=menu")
        a.click('menuitem "Suspend')
        a.look(within="role=dialog")
        a.click('button "Agree')
